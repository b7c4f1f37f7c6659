import { fileURLToPath } from 'node:url';
import { RuleSet } from '@flowsieve/catalog';
import { readCatalog } from '@flowsieve/catalog/file';
import { clientHello, dnsResponse, tlsRecords } from '@flowsieve/inspect/testing';
import { type ByteSource, streamSource } from '@flowsieve/packets';
import { Conversation, pcap, spaced, TEST_EPOCH, zeros } from '@flowsieve/packets/testing';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { CaptureFlows } from './capture-flows.ts';
import type { FlowReport } from './flow-report.ts';
import { track } from './testing.ts';

const catalog = await readCatalog(fileURLToPath(new URL('../../catalog/catalog.yaml', import.meta.url)));
const rules = new RuleSet(catalog);
const HOME = '192.168.1.2';
const SERVER = '203.0.113.1';
const SECOND = 1e6;
const schedule = { intervalSeconds: 60 };
const talk = (port = 40_000) => new Conversation(HOME, port, SERVER, 8443);
const hello = tlsRecords(clientHello('www.netflix.com'));
const at = (seconds: number, frame: Buffer) => ({ time: TEST_EPOCH + seconds * SECOND, frame });
const datagrams = (count: number, t = talk()) => Array.from({ length: count }, () => t.datagramUp(zeros(100)));

afterEach(() => vi.useRealTimers());

describe('early reports', () => {
  it('come at 20 data packets of each window, and count nothing', async () => {
    const { flows } = await track(pcap(spaced(datagrams(99))), { schedule });
    const early = flows.filter(({ kind }) => kind === 'early');
    expect(early.map(({ windows }) => [windows.at(-1)?.offset, windows.at(-1)?.packets.length])).toEqual([
      [0, 20],
      [39, 20],
      [78, 20],
    ]);
    for (const report of early) expect(report).toMatchObject({ sequence: null, packetsUp: 0, endReason: null });
    expect(flows.at(-1)).toMatchObject({ kind: 'final', sequence: 0, packetsUp: 99, endReason: 'stopped' });
  });

  it('come once for a rule, and never for a look-up', async () => {
    const t = talk();
    const lookUp = new Conversation(HOME, 5555, '192.168.1.1', 53).datagramDown(dnsResponse(['a.example'], SERVER));
    const packets = [lookUp, ...t.handshake(), t.up(hello), ...Array.from({ length: 30 }, () => t.down('x'))];
    const { flows } = await track(pcap(spaced(packets)), { schedule, rules });
    expect(flows.filter(({ kind }) => kind === 'early')).toMatchObject([{ rule: { application: { id: 'netflix' } } }]);
  });

  it('come at the deadline for a flow with enough to judge', async () => {
    const frames = [...spaced([...datagrams(3, talk(1111)), ...datagrams(2, talk(2222))]), at(2, datagrams(1)[0])];
    const { flows } = await track(pcap(frames), { schedule });
    expect(flows.filter(({ kind }) => kind === 'early')).toMatchObject([{ clientPort: 1111 }]);
  });
});

describe('periodic reports', () => {
  it('span their own packets when the clock is set back', async () => {
    const frames = datagrams(12).map((frame, index) => at(10 * index - (index < 3 ? 0 : 7200), frame));
    const counted = (await track(pcap(frames), { schedule })).flows.filter(({ kind }) => kind !== 'early');
    const spans = counted
      .sort((a, b) => Number(a.sequence) - Number(b.sequence))
      .map((flow) => [flow.packetsUp, (flow.end - flow.countedFrom) / SECOND]);
    expect(spans).toEqual([
      [3, 20],
      [6, 50],
      [3, 20],
    ]);
  });

  it('count each packet once, numbered without gaps', async () => {
    const { flows } = await track(pcap(datagrams(15).map((frame, index) => at(10 * index, frame))), { schedule });
    const counted = flows.filter(({ kind }) => kind !== 'early');
    expect(counted.map((flow) => [flow.kind, flow.sequence, flow.packetsUp, flow.countedFrom - flow.start])).toEqual([
      ['periodic', 0, 6, 0],
      ['periodic', 1, 6, 60 * SECOND],
      ['final', 2, 3, 120 * SECOND],
    ]);
  });

  it('do not wait for the end of a connection that has gone quiet', async () => {
    const t = talk(1111);
    const busy = datagrams(300).map((frame, index) => at(1 + index, frame));
    const { flows } = await track(pcap([...spaced([...t.handshake(), t.up('x')]), ...busy]), { schedule });
    expect(flows.filter(({ clientPort }) => clientPort === 1111)).toMatchObject([
      { kind: 'periodic', packetsUp: 3 },
      { kind: 'final', packetsUp: 0 },
    ]);
  });
});

it.each([
  [0, 0],
  [1, 1],
])('with a sample share of %d, a settled flow has %d windows', async (sampleShare, count) => {
  const t = talk();
  const { flows } = await track(pcap(spaced([...t.handshake(), t.up(hello), t.down('x')])), { rules, sampleShare });
  expect(flows[0].windows.map(({ packets }) => packets.length)).toEqual(Array(count).fill(2));
});

it('applies new rules to new flows and to the DNS answers that it holds', async () => {
  const reader = new CaptureFlows({ maxFlows: 10, rules: new RuleSet({ ...catalog, applications: [] }) });
  const answer = new Conversation(HOME, 5555, '192.168.1.1', 53).datagramDown(dnsResponse(['netflix.com'], SERVER));
  const before = [answer, talk(1111).up(hello)];
  const whole = pcap(spaced([...before, talk(2222).up(hello), talk(3333).up('x')]));
  function* chunks() {
    yield whole.subarray(0, pcap(spaced(before)).length);
    reader.setRules(rules);
    yield whole.subarray(pcap(spaced(before)).length);
  }
  const bases = new Map<number, string | undefined>();
  await reader.read(streamSource(chunks()), (reports) => {
    for (const { clientPort, rule } of reports) bases.set(clientPort, rule?.basis);
  });
  expect([1111, 2222, 3333].map((port) => bases.get(port))).toEqual([undefined, 'server-name', 'dns']);
});

it('ends flows while a live source is quiet', async () => {
  vi.useFakeTimers();
  const first = streamSource([pcap(spaced(datagrams(3)))]);
  let end: (length: number) => void = () => undefined;
  const source: ByteSource = {
    read: async (...call) => (await first.read(...call)) || new Promise((resolve) => (end = resolve)),
    close: () => first.close(),
  };
  const reports: FlowReport[] = [];
  const reading = new CaptureFlows({ maxFlows: 10, live: true, schedule }).read(source, (batch) => {
    reports.push(...batch);
  });
  await vi.advanceTimersByTimeAsync(2000);
  expect(reports).toMatchObject([{ kind: 'early' }]);
  await vi.advanceTimersByTimeAsync(200_000);
  expect(reports).toMatchObject([{ kind: 'early' }, { kind: 'final', endReason: 'idle', packetsUp: 3 }]);
  end(0);
  await reading;
});

describe('a paced capture', () => {
  it('is moved to the present, with its gaps', async () => {
    const startedAt = Date.now() * 1000;
    const [flow] = (await track(pcap(spaced(datagrams(5), 0)), { paced: true })).flows;
    expect(flow.start).toBeGreaterThanOrEqual(startedAt);
    expect(flow.end - flow.start).toBe(40_000);
  });

  it('stops in a pause when it is told to', async () => {
    const stop = new AbortController();
    const observers = [{ open: stop.abort.bind(stop, undefined) }];
    const capture = pcap(datagrams(2).map((frame, index) => at(50 * index, frame)));
    expect((await track(capture, { paced: true, signal: stop.signal, observers })).flows).toMatchObject([
      { packetsUp: 1 },
    ]);
  });
});
