import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { MarkTable } from './mark-table.ts';

const A = 'ip_hosts 10.0.0.1 . 10.0.0.2 . 50';
const B = 'ip_hosts 10.0.0.2 . 10.0.0.1 . 50';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

async function started(maxElements?: number) {
  const run = vi.fn((commands: string) => Promise.resolve(commands.slice(0, 0)));
  const [warn, close] = [vi.fn(), vi.fn()];
  const table = new MarkTable({ run, close }, { name: 't', warn, maxElements });
  await table.create();
  run.mockClear();
  return { table, run, warn, close };
}

test('while nftables is slow, changes are taken at once, and only their outcome is sent', async () => {
  const { table, run } = await started();
  run.mockImplementationOnce(() => new Promise((resolve) => setTimeout(resolve, 5000, '')));
  table.set([A], 34);
  await vi.advanceTimersByTimeAsync(1);
  table.delete([A]);
  for (const dscp of [1, 26, 46]) table.set([B], dscp);
  expect([table.applied(A), run.mock.calls.length]).toEqual([null, 1]);
  await vi.advanceTimersByTimeAsync(5000);
  expect(run.mock.calls.flat()).toEqual([
    'add element inet t ip_hosts { 10.0.0.1 . 10.0.0.2 . 50 : goto dscp_34 }',
    'delete element inet t ip_hosts { 10.0.0.1 . 10.0.0.2 . 50 }\n' +
      'add element inet t ip_hosts { 10.0.0.2 . 10.0.0.1 . 50 : goto dscp_46 }',
  ]);
  expect([table.applied(A), table.applied(B), table.waiting]).toEqual([null, 46, 0]);
});

test('failures are counted, warned of once, and made up for', async () => {
  const { table, run, warn } = await started();
  run.mockRejectedValueOnce(new Error('no memory')).mockRejectedValueOnce(new Error('no memory'));
  table.set([A, B], 34);
  await vi.advanceTimersByTimeAsync(1500);
  expect(table.applied(A)).toBeNull();
  await vi.advanceTimersByTimeAsync(1000);
  expect(table.applied(A)).toBe(34);
  expect(table.counters).toMatchObject({ failures: 2, transactions: 1, changes: 2 });
  expect(warn.mock.calls).toEqual([['no memory; trying again']]);
});

test('a full table keeps a reserve, and still takes changes', async () => {
  const { table } = await started(8);
  const fill = (dscp: number) =>
    Array.from({ length: 8 }, (_, index) => table.set([`ip_hosts ${dscp}${index}`], dscp, dscp === 34));
  expect(fill(1).filter(Boolean)).toHaveLength(6);
  expect(fill(34).filter(Boolean)).toHaveLength(2);
  expect(table.counters.refused).toBe(8);
  expect(table.set(['ip_hosts 340'], 0)).toBe(true);
});

test('offloading that is turned on later gets one warning', async () => {
  const { table, run, warn } = await started();
  expect(warn).not.toHaveBeenCalled();
  run.mockResolvedValue('table inet fw4 {\n\tflowtable ft {\n\t\thook ingress priority filter\n\t}\n}\n');
  await vi.advanceTimersByTimeAsync(3_600_000);
  expect(warn.mock.calls).toEqual([[expect.stringContaining('flow offloading is on (nftables flowtable ft)')]]);
  expect(table.isBypassed).toBe(true);
});

test('closing waits for the transaction under way, and starts no other', async () => {
  const { table, run, close } = await started();
  run.mockImplementationOnce(() => new Promise((resolve) => setTimeout(resolve, 100, '')));
  table.set([A], 34);
  await vi.advanceTimersByTimeAsync(1);
  table.set([B], 34);
  void table.close();
  await vi.advanceTimersByTimeAsync(50);
  expect(close).not.toHaveBeenCalled();
  await vi.advanceTimersByTimeAsync(100);
  expect([close.mock.calls.length, run.mock.calls.length]).toEqual([1, 1]);
});
