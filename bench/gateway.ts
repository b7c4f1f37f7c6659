// Marking and live capture, on network namespaces. Needs root, nftables, tcpreplay and two cores.
import { generateKeyPairSync } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { availableParallelism, cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { KafkaBus } from '@flowsieve/bus/kafka';
import { textTable } from '@flowsieve/export';
import { REPORTS_TOPIC } from '@flowsieve/reports';
import { pino } from 'pino';
import { HomeNetwork, type Namespace, quietLink } from '../test/gateway/network.ts';
import { Probe, QUEUES } from '../test/gateway/probe.ts';
import { Program, until } from '../test/gateway/program.ts';
import { Arrivals, startCall, startDownload } from '../test/gateway/traffic.ts';
import { startKafka } from '../test/servers/kafka.ts';
import { buildManyHomes } from './many-homes.ts';
import { FLOWSIEVE } from './programs.ts';

const AF41 = 34;
const CALLS = 40;
const LINK_KBIT = 20_000;
const LOADED_MILLISECONDS = 8000;
/** The kernel counts a process's time in these. */
const TICKS_PER_SECOND = 100;
const MARK = ['--mark', '--interface'];
const MIRROR = ['--interface', 'receive', '--subscriber-prefixes', 'homes=10.0.0.0/8/24'];
/** About 200 Mbit/s. */
const GATEWAY_PPS = 40_000;
const PARTS = { mark: timeToMark, delay: callDelay, capture: liveCapture };

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { only: { type: 'string' }, pps: { type: 'string', default: '400000' } },
});
const captures = positionals.length > 0 ? positionals : [join(import.meta.dirname, '../examples/home.pcap')];

console.log(`${cpus()[0].model}, Node ${process.version}\n`);
for (const [name, run] of Object.entries(PARTS)) if ((values.only ?? name) === name) await run();

async function timeToMark(): Promise<void> {
  const network = new HomeNetwork(true);
  const probe = await new Probe(network.gateway, [...MARK, 'lan']).started();
  const arrivals = new Arrivals(network, 'internet');
  const times: number[] = [];
  for (let index = 0; index < CALLS; index++) {
    const call = await startCall(network, index % 2 ? 'IPv6' : 'IPv4', 1);
    const marked = (): number | undefined => arrivals.of(call).find(({ dscp }) => dscp === AF41)?.time;
    await probe.until('the call is marked', () => marked() !== undefined);
    times.push(Number(marked()) - arrivals.of(call)[0].time);
    call.stop();
  }
  const [sum, count] = await Promise.all(
    ['sum', 'count'].map((of) => probe.metric(`flowsieve_marking_delay_seconds_${of}`)),
  );
  console.log(
    `${CALLS} calls through a NAT. From the verdict until the kernel marks: ${((1000 * sum) / count).toFixed(1)} ms on average.`,
  );
  printTimes([["from a call's first packet to its first marked one", times]]);
  arrivals.stop();
  await probe.stop();
}

async function callDelay(): Promise<void> {
  const rows: [string, number[]][] = [];
  const cases = [
    ['no marking', 'example.org', false],
    ['marking', 'example.org', true],
    ["marking, and the download shows a call's name", 'zoom.us', true],
  ] as const;
  for (const [title, name, marks] of cases) {
    const network = new HomeNetwork(false);
    network.gateway.run(`${QUEUES} lan ${LINK_KBIT}`);
    // Packets as a wire carries them, from the congestion control that most servers use.
    network.internet.run('ip link set eth0 gso_max_segs 1; ip route change default via 203.0.113.1 congctl cubic');
    const probe = marks ? await new Probe(network.gateway, [...MARK, 'lan']).started() : undefined;
    const download = await startDownload(network, 'IPv4', name);
    await sleep(LOADED_MILLISECONDS / 4);
    const call = await startCall(network, 'IPv4');
    await sleep(LOADED_MILLISECONDS);
    rows.push([title, call.roundTrips]);
    call.stop();
    download.stop();
    await probe?.stop();
  }
  console.log(
    `A call's round trip beside a download that fills ${LINK_KBIT / 1000} Mbit/s, with the example's queues.`,
  );
  printTimes(rows);
}

async function liveCapture(): Promise<void> {
  const scratch = mkdtempSync(join(tmpdir(), 'flowsieve-bench-'));
  const file = join(scratch, 'homes.pcap');
  const pps = Number(values.pps);
  const link = quietLink();
  const cluster = await startCluster(link, scratch);
  const rows = [];
  try {
    await buildManyHomes(captures, file, { packets: 5 * GATEWAY_PPS, flows: 1 });
    rows.push(await replay(link, 'marking', file, GATEWAY_PPS, [...MARK, 'receive']));
    rows.push(
      await replay(link, 'marking, Kafka, catalog', file, GATEWAY_PPS, [...MARK, 'receive', ...cluster.options]),
    );
    await buildManyHomes(captures, file, { packets: 5 * pps, flows: 1 });
    rows.push(await replay(link, 'mirror, Kafka, catalog', file, pps, [...MIRROR, ...cluster.options]));
  } finally {
    await cluster.stop();
    rmSync(scratch, { recursive: true });
  }
  console.log('`serve capture` on one core, with tcpreplay on another.');
  console.log(
    textTable(
      [['PROBE', 'PACKETS/S', 'PACKETS', 'OPEN FLOWS', 'LOST', 'CPU µs/PACKET', 'IDLE MB', 'PEAK MB'], ...rows],
      'l',
    ),
  );
}

/** A broker and a catalog on the namespace's loopback, and the options that join a probe to them. */
async function startCluster(
  namespace: Namespace,
  folder: string,
): Promise<{ options: string[]; stop(): Promise<unknown> }> {
  namespace.enter();
  const kafka = await startKafka();
  const keyFile = join(folder, 'probe.key');
  writeFileSync(keyFile, generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' }));
  const newTopics = { partitions: 6, retentionHours: 1 };
  const bus = new KafkaBus({ brokers: [kafka.broker], newTopics }, pino({ enabled: false }));
  await bus.ensureTopics([REPORTS_TOPIC]);
  await bus.close();
  const catalog = new Program(namespace, [process.execPath, FLOWSIEVE, 'up', '--state-dir', folder]);
  await catalog.until('it has started', () => catalog.stderr.includes('"msg":"started"'));
  return {
    options: `--kafka-brokers ${kafka.broker} --catalog-address 127.0.0.1:7400 --probe-id bench --probe-key-file`
      .split(' ')
      .concat(keyFile),
    stop: () => Promise.all([catalog.stop(), kafka.stop()]),
  };
}

async function replay(
  link: Namespace,
  title: string,
  file: string,
  pps: number,
  options: string[],
): Promise<(string | number)[]> {
  const probe = await new Probe(link, options, ['taskset', '-c', String(availableParallelism() - 1)]).started();
  const megabytes = (field: string): string =>
    (Number(new RegExp(`${field}:\\s*(\\d+)`).exec(probe.proc('status'))?.[1]) * 0.001024).toFixed(0);
  const cpuSeconds = (): number => {
    const [user, system] = probe.proc('stat').split(') ')[1].split(' ').slice(11, 13);
    return (Number(user) + Number(system)) / TICKS_PER_SECOND;
  };
  await sleep(1000);
  const [idle, before] = [megabytes('VmRSS'), cpuSeconds()];
  const sender = new Program(
    link,
    `taskset -c 0 tcpreplay --preload-pcap --intf1 send --pps ${pps}`.split(' ').concat(file),
  );
  if ((await sender.ended) !== 0) throw new Error(sender.stderr);
  const [, sent, rate] = (/Actual: (\d+) packets.*?([\d.]+) pps/s.exec(sender.stdout) ?? []).map(Number);
  const lost = (): Promise<number> => probe.metric('flowsieve_capture_dropped_packets_total');
  await until(
    'every packet is counted',
    async () => (await probe.metric('flowsieve_capture_packets_total')) + (await lost()) >= sent,
  );
  const microseconds = (1e6 * (cpuSeconds() - before)) / sent;
  const flows = await probe.metric('flowsieve_capture_flows');
  const row = [title, Math.round(rate), sent, flows, await lost(), microseconds.toFixed(2), idle, megabytes('VmHWM')];
  await probe.stop();
  return row;
}

function printTimes(rows: [string, number[]][]): void {
  const cells = rows.map(([title, times]) => {
    const sorted = times.toSorted((a, b) => a - b);
    return [title, ...[0.5, 0.95, 1].map((share) => sorted[Math.ceil(share * sorted.length) - 1].toFixed(1))];
  });
  console.log(textTable([['MILLISECONDS', 'MEDIAN', '95%', 'MOST'], ...cells], 'l'));
}
