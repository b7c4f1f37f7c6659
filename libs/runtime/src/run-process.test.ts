import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import type { Host } from './host.ts';
import { runProcess } from './run-process.ts';

const lines = vi.hoisted((): { msg: string; address: string }[] => []);
vi.mock('pino', async (original) => ({
  ...(await original()),
  destination: () => ({ write: (line: string) => lines.push(JSON.parse(line) as (typeof lines)[number]) }),
}));

function run(start: (host: Host) => Promise<void> | void, settings: object = {}): Promise<void> {
  lines.length = 0;
  return runProcess('test', { logLevel: 'info', metricsListen: '127.0.0.1:0', ...settings }, async (host) => {
    await start(host);
  });
}

async function get(path: string, token?: string): Promise<string> {
  const response = await fetch(`http://${lines[0].address}${path}`, { headers: { authorization: `Bearer ${token}` } });
  return `${response.status} ${await response.text()}`.trim();
}

it('is live throughout, and ready only between its start and its stop', async () => {
  let host!: Host;
  let hasBroker = false;
  const seen: string[] = [];
  const look = async () => seen.push(`${await get('/livez')}, ${await get('/readyz')}`);
  const ended = run(async (given) => {
    host = given;
    await look();
    host.readyWhen('broker', () => hasBroker);
    host.onStop(look);
  });
  await expect.poll(() => lines.at(-1)?.msg, { timeout: 20_000 }).toBe('started');
  await look();
  expect(await host.metrics.scrape()).toContain('flowsieve_ready 0');
  hasBroker = true;
  expect(await host.metrics.scrape()).toContain('flowsieve_ready 1');
  await look();
  host.finish();
  await ended;
  const readiness = ['503 not ready: starting', '503 not ready: broker', '200 ok', '503 not ready: stopping'];
  expect(seen).toEqual(readiness.map((answer) => `200 ok, ${answer}`));
});

it('runs every stop step, last first, and ends with the first failure', async () => {
  const steps: string[] = [];
  const ended = run((host) => {
    host.onStop(() => steps.push('database'));
    host.onStop(() => Promise.reject(new Error('second')));
    host.onStop(() => steps.push('consumer'));
    throw new Error('first');
  });
  await expect(ended).rejects.toThrow('first');
  expect(steps).toEqual(['consumer', 'database']);
  expect(lines.at(-1)).toMatchObject({ msg: 'failed while stopping', err: { message: 'second' } });
});

it('stops cleanly while it waits for a server, having warned once', async () => {
  let attempts = 0;
  await run((host) =>
    host.persist('connect', () => {
      if (++attempts === 3) host.finish();
      return Promise.reject(new Error('away'));
    }),
  );
  expect(lines.slice(1)).toMatchObject([
    { msg: 'could not connect; will try again', cause: 'away' },
    { msg: 'stopped' },
  ]);
});

it("serves a library's totals as counters, to the holder of the token", async () => {
  const folder = mkdtempSync(join(tmpdir(), 'flowsieve-test-'));
  onTestFinished(() => {
    rmSync(folder, { recursive: true });
  });
  const [metricsTokenFile, token] = [join(folder, 'token'), 'a-token-of-enough-length'];
  writeFileSync(metricsTokenFile, `${token}\n`);
  await run(
    async ({ metrics, finish }) => {
      let total = 0;
      metrics.counterOf('packets_total', 'Packets', () => (total += 5), { side: 'home' });
      expect(await get('/metrics', 'wrong')).toMatch(/^401/);
      expect(await get('/metrics', token)).toContain('flowsieve_packets_total{side="home"} 5');
      expect(await get('/metrics', token)).toContain('flowsieve_packets_total{side="home"} 10');
      finish();
    },
    { metricsTokenFile },
  );
});

it('does not listen beyond loopback without a token', async () => {
  await expect(run(() => undefined, { metricsListen: '0.0.0.0:0' })).rejects.toThrow('needs --metrics-token-file');
});
