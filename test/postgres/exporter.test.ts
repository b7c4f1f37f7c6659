import { listenForDatagrams, address } from '@flowsieve/flow-export/testing';
import { UsageServiceService } from '@flowsieve/proto/usage';
import { Tokens } from '@flowsieve/rpc';
import { RpcClient } from '@flowsieve/rpc/client';
import { flow, query, service } from '@flowsieve/usage/testing';
import { afterAll, beforeAll, expect, it, onTestFinished, vi } from 'vitest';
import { labelledMessages, startExporter } from '../servers/exporter.ts';
import { freePort } from '../servers/free-port.ts';
import { type PostgresServer, startPostgres } from '../servers/postgres.ts';

const PATIENCE = { timeout: 60_000 };
const ENDS = { client: address('192.168.1.2'), server: address('192.0.2.77') };
let postgres: PostgresServer;

beforeAll(async () => {
  postgres = await startPostgres();
});
afterAll(() => postgres.stop());

async function start(settings: object = {}, tokens?: Tokens) {
  const exporter = await startExporter(await postgres.createDatabase(), settings, tokens);
  onTestFinished(() => exporter.stop());
  const callsAs = (token?: string) => {
    const client = new RpcClient({ address: exporter.address, token });
    onTestFinished(() => {
      client.close();
    });
    return client.calls(UsageServiceService);
  };
  const metric = async (name: string) => {
    const lines = (await exporter.metrics()).split('\n').filter((line) => line.startsWith(`flowsieve_${name}`));
    return lines.length === 0 ? undefined : lines.reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0);
  };
  const stored = () => expect.poll(() => exporter.lag(), PATIENCE).toBe(0);
  const deliver = async (...batch: Parameters<typeof labelledMessages>) => {
    await exporter.bus.produce(labelledMessages(...batch));
    await stored();
  };
  return { exporter, callsAs, metric, stored, deliver };
}

const numbered = (sequence: number, subscriber: string, report: object = {}, label: object = {}) =>
  flow({ sequence, subscriber, ...ENDS, clientPort: 5000 + sequence, ...report }, label);

it('stores, counts and exports a report once, and withholds what is private', async () => {
  const collector = await listenForDatagrams();
  onTestFinished(collector.close);
  const { exporter, callsAs, metric, deliver } = await start({ ipfix: [collector.target] });
  const calls = callsAs();
  await calls.setOptOut({ subscriber: 'isp/out', optedOut: true });
  const flows = [
    numbered(0, 'ann', { quality: [0, 4, 0, 80_000, 0, 0, 0, 0, 1000, 0, 50] }),
    numbered(1, 'ann', {}, { service: service('lock', true), application: 'august' }),
    numbered(2, 'out', { server: address('192.0.2.99') }),
    flow({ ...ENDS, kind: 'early', endReason: null, subscriber: 'ann' }),
  ];
  await deliver(flows, { droppedPackets: 7 });
  await deliver(flows, { droppedPackets: 7 });
  await deliver([numbered(3, 'ann')], {}, false);

  expect(await calls.getStatement({ subscriber: 'isp/ann' })).toMatchObject({
    services: [
      { service: 'calls', proved: { up: 200, down: 2000 } },
      { service: 'private', proved: { up: 100, down: 1000 } },
    ],
    losses: [{ probe: 'mirror', droppedPackets: 7, missingReports: 0 }],
  });
  const expected = {
    'usage_reports_total{outcome="stored"}': 3,
    'usage_reports_total{outcome="duplicate"}': 3,
    'usage_reports_total{outcome="withheld"}': 1,
    usage_lost_packets_total: 7,
    traffic_bytes_total: 3300,
    'traffic_bytes_total{service="calls",application="zoom",evidence="proved",direction="down"}': 2000,
    'quality_poor_seconds_total{service="calls",side="home",cause="loss"}': 59,
    'quality_rtt_seconds_total{service="calls",side="home"}': 0.08,
    'quality_lost_packets_total{service="calls",direction="up"}': 50,
    unaddressed_reports_total: 1,
    // One for each direction of the two reports that were new, allowed and addressed.
    export_sent_records_total: 4,
  };
  for (const [name, value] of Object.entries(expected)) await expect.poll(() => metric(name), PATIENCE).toBe(value);
  const sent = () => Buffer.concat(collector.datagrams).toString('latin1');
  await expect.poll(sent, PATIENCE).toContain('\xc0\x00\x02\x4d');
  expect(sent()).toMatch(/calls\/zoom.*private/s);
  for (const secret of ['lock', 'august', '\xc0\x00\x02\x63']) expect(sent()).not.toContain(secret);
  expect(await exporter.metrics()).not.toMatch(/isp|mirror|"lock|august/);
});

it('stores while its collector and switch are down, and takes verdicts while its database is', async () => {
  const settings = { netflow: [`127.0.0.1:${await freePort()}`], openflow: [`isp=tcp:127.0.0.1:${await freePort()}`] };
  const { exporter, callsAs, metric, stored, deliver } = await start(settings);
  await deliver([numbered(0, 'ann')]);
  for (const name of ['export_errors_total', 'sdn_errors_total'])
    await expect.poll(() => metric(name), PATIENCE).toBeGreaterThan(0);

  await postgres.crash();
  const call = numbered(
    1,
    'ann',
    { kind: 'periodic', endReason: null },
    { service: { ...service('calls'), dscp: 34 } },
  );
  vi.setSystemTime(Date.now() - 600_000);
  const old = labelledMessages([{ ...call, report: { ...call.report, kind: 'early', sequence: null, clientPort: 7 } }]);
  vi.useRealTimers();
  await exporter.bus.produce([...old, ...labelledMessages([call])]);
  await expect.poll(() => metric('sdn_stale_batches_total'), PATIENCE).toBe(1);
  await expect.poll(() => metric('sdn_rules'), PATIENCE).toBe(2);
  await expect(callsAs().getStatement({ subscriber: 'isp/ann' })).rejects.toMatchObject({ code: 'unavailable' });
  await postgres.resume();
  await stored();
  expect((await callsAs().getStatement({ subscriber: 'isp/ann' })).total?.proved).toEqual({ up: 200, down: 2000 });
});

it('gives each role only its own calls', async () => {
  const roles = ['probe', 'reader', 'service', 'admin'] as const;
  const tokenOf = (role: string) => role.padEnd(32, '-');
  const { callsAs } = await start({}, new Tokens(roles.map((role) => [role, tokenOf(role)] as const)));
  const subscriber = 'isp/ann';
  const allowed = async (role: string) => {
    const calls = callsAs(tokenOf(role));
    const outcomes = await Promise.allSettled([
      calls.queryUsage(query())[Symbol.asyncIterator]().next(),
      calls.getStatement({ subscriber }),
      calls.queryQuality({ ...query(), poorOnly: false }),
      calls.queryLoss({ subscriber }),
      calls.listOptOuts({ knownEtag: '' }),
      calls.setOptOut({ subscriber, optedOut: true }),
      calls.eraseSubscriber({ subscriber, wholeScope: false }),
    ]);
    return outcomes.map(({ status }) => (status === 'fulfilled' ? 'y' : '-')).join('');
  };
  expect(await Promise.all(roles.map(allowed))).toEqual(['-------', 'yyyy---', '----y--', 'yyyyyyy']);
});
