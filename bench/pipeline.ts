// The cost of each service on real Kafka and PostgreSQL, for the flows of the many-homes capture.
import { readFileSync, statSync } from 'node:fs';
import { cpus } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { RuleSet } from '@flowsieve/catalog';
import { readCatalog } from '@flowsieve/catalog/file';
import { textTable } from '@flowsieve/export';
import { CaptureFlows, type FlowReport } from '@flowsieve/flows';
import { fileSource } from '@flowsieve/packets';
import { type ProbeState, REPORTS_TOPIC, ReportWriter, SERVICE_CLASSIFIER_GROUP } from '@flowsieve/reports';
import { Cluster } from '../test/servers/cluster.ts';
import { startKafka } from '../test/servers/kafka.ts';
import { startPostgres } from '../test/servers/postgres.ts';
import type { ServiceProcess } from '../test/servers/service.ts';
import { buildManyHomes } from './many-homes.ts';

const { values, positionals: captures } = parseArgs({
  allowPositionals: true,
  options: {
    flows: { type: 'string', default: '100000' },
    batch: { type: 'string', default: '1024' },
    copies: { type: 'string', default: '6' },
    rate: { type: 'string', default: '25000' },
    seconds: { type: 'string', default: '20' },
    'hide-names': { type: 'boolean', default: false },
  },
});
if (captures.length === 0) {
  console.error(
    'usage: npm run bench:pipeline -- [--flows N] [--batch N] [--copies N] [--rate N] [--seconds N] CAPTURE...',
  );
  process.exit(2);
}

interface Cost {
  /** Both in seconds. */
  cpu: number;
  clock: number;
  writtenBytes: number;
}

const PROBE = 'bench';
/** A busy probe's batches have 1,024 reports, and a gateway's a few. */
const BATCH_REPORTS = Number(values.batch);
const SEND_EVERY_MILLISECONDS = 10;
const MAX_PACED_REPORTS = 2048;
const CLOCK_TICKS_PER_SECOND = 100;
const AGE = 'flowsieve_report_age_seconds';
const copies = Number(values.copies);
const seconds = Number(values.seconds);
const whole = (value: number): string => Math.round(value).toLocaleString('en');

const [kafka, postgres] = await Promise.all([startKafka({ isOptimised: true }), startPostgres()]);
const cluster = new Cluster(kafka.broker, await postgres.createDatabase(), [PROBE]);
const writer = new ReportWriter({ probe: cluster.identity(PROBE), sealingKey: cluster.addressKeys.publicKey });
let boots = 0;

try {
  const capture = cluster.file('many-homes.pcap');
  const size = await buildManyHomes(captures, capture, { packets: 0, flows: Number(values.flows) });
  const reports = await reportsOf(capture);
  const flows = reports.filter(({ kind }) => kind === 'final').length;
  console.log(`${cpus()[0].model}, ${cpus().length} cores, Node ${process.version}`);
  console.log(`${flows} flows in ${reports.length} reports, from ${size.packets} packets of ${size.homes} homes`);
  console.log(`${whole(statSync(capture).size / flows)} bytes of frames for each flow\n`);

  await cluster.catalog.start();
  await cluster.bus.ensureTopics([REPORTS_TOPIC]);
  const sentBytes = await sendCopies(reports, 1);
  console.log(
    `${whole(sentBytes / reports.length)} bytes for each report, ${whole(sentBytes / flows)} for each flow\n`,
  );
  const classifier = await cluster.add('service-classifier', [...cluster.stageFlags(), cluster.catalogFlag()]).start();
  await classified();

  const rows = [['', 'flows/s per core', 'reports/s per core', 'flows/s by the clock', 'bytes sent a flow']];
  const addRow = (name: string, passes: number, cost: Cost): void => {
    const rates = [flows / cost.cpu, reports.length / cost.cpu, flows / cost.clock];
    rows.push([name, ...rates.map((rate) => whole(rate * passes)), whole(cost.writtenBytes / passes / flows)]);
  };
  addRow('service-classifier', copies, await workOffBacklog([classifier], reports));
  const latency = await measureLatency(classifier, reports, (Number(values.rate) * reports.length) / flows);

  const second = await cluster.add('service-classifier', [...cluster.stageFlags(), cluster.catalogFlag()]).start();
  await sendCopies(reports, 2);
  while ((await second.get('/readyz')).status !== 200) await sleep(200);
  await classified();
  const before = await finishedMessages([classifier, second]);
  addRow('two replicas of it', copies, await workOffBacklog([classifier, second], reports));
  const shares = (await finishedMessages([classifier, second])).map((count, index) => count - before[index]);
  await second.stop();

  // All that went before is the later stages' backlog.
  const passes = boots + latency.reports / reports.length;
  const applications = cluster.applicationClassifier('--every-service');
  addRow('application-classifier', passes, await timed(applications, () => cluster.drainedServiceTopics()));
  addRow('exporter', passes, await timed(cluster.exporter, () => cluster.drained()));
  const probe = cluster.capture(PROBE, [
    `--file=${capture}`,
    '--loop',
    ...(values['hide-names'] ? ['--hide-names'] : []),
  ]);
  const cost = await timed(probe, async () => {
    while ((await probe.metric('flowsieve_capture_packets_total')) < copies * size.packets) await sleep(500);
  });
  addRow('capture', (await probe.metric('flowsieve_capture_packets_total')) / size.packets, cost);
  await probe.stop();
  await cluster.drained();
  console.log(textTable(rows, 'lrrrr'));
  console.log(`The two replicas took ${shares.join(' and ')} batches\n`);
  console.log(`Report to verdict at ${whole(Number(values.rate))} flows/s: ${latency.text}\n`);

  const idle = [cluster.catalog, classifier, applications, cluster.exporter];
  await sleep(5000);
  const idleBefore = idle.map(cpuSeconds);
  await sleep(seconds * 1000);
  const idleRows = idle.map((service, index) => [
    service.name,
    `${((100 * (cpuSeconds(service) - idleBefore[index])) / seconds).toFixed(2)}%`,
    /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${service.pid}/status`, 'utf8'))?.[1].slice(0, -3) ?? '',
  ]);
  console.log(textTable([['', 'of a core when idle', 'peak MB'], ...idleRows], 'lrr'));
} finally {
  await Promise.all([cluster.stop(), kafka.stop(), postgres.stop()]);
}

/** As `capture` makes them under its defaults. */
async function reportsOf(capture: string): Promise<FlowReport[]> {
  const catalog = await readCatalog(new URL('../libs/catalog/catalog.yaml', import.meta.url).pathname);
  const reports: FlowReport[] = [];
  const options = { rules: new RuleSet(catalog), hideNames: values['hide-names'], measureQuality: true };
  const flows = new CaptureFlows({ ...options, schedule: { intervalSeconds: 60 }, sampleShare: 0.05 });
  await flows.read(await fileSource(capture), (batch) => void reports.push(...batch));
  return reports;
}

function stateOf(boot: number): ProbeState {
  const losses = { droppedPackets: 0, droppedReports: 0, droppedBytes: 0 };
  return { boot: `boot-${boot}`, catalogRevision: 1, modelVersion: 1, ...losses };
}

async function sendCopies(reports: FlowReport[], count: number): Promise<number> {
  let bytes = 0;
  for (let copy = 0; copy < count; copy++) {
    const state = stateOf(boots++);
    for (let first = 0; first < reports.length; first += BATCH_REPORTS) {
      const message = writer.write(reports.slice(first, first + BATCH_REPORTS), state);
      await cluster.bus.produce([message]);
      bytes += message.value.length;
    }
  }
  return bytes;
}

function classified(): Promise<void> {
  return cluster.consumed(SERVICE_CLASSIFIER_GROUP, REPORTS_TOPIC);
}

function finishedMessages(replicas: ServiceProcess[]): Promise<number[]> {
  return Promise.all(replicas.map((replica) => replica.metric('flowsieve_stage_messages_total')));
}

function cpuSeconds({ pid }: ServiceProcess): number {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, 'utf8').split(' ').slice(13, 15).map(Number);
  return (user + system) / CLOCK_TICKS_PER_SECOND;
}

function writtenBytes({ pid }: ServiceProcess): number {
  return Number(/wchar: (\d+)/.exec(readFileSync(`/proc/${pid}/io`, 'utf8'))?.[1]);
}

function sum(numbers: number[]): number {
  return numbers.reduce((a, b) => a + b);
}

async function costOf(services: ServiceProcess[], work: () => Promise<unknown>): Promise<Cost> {
  const read = (): number[] => [
    sum(services.map(cpuSeconds)),
    performance.now() / 1000,
    sum(services.map(writtenBytes)),
  ];
  const before = read();
  await work();
  const [cpu, clock, written] = read().map((total, index) => total - before[index]);
  return { cpu, clock, writtenBytes: written };
}

/** With its start, since a service is at work before it says so. */
async function timed(service: ServiceProcess, work: () => Promise<unknown>): Promise<Cost> {
  const began = performance.now();
  await service.start();
  await work();
  return { cpu: cpuSeconds(service), clock: (performance.now() - began) / 1000, writtenBytes: writtenBytes(service) };
}

/** The replicas are held while the backlog is written, so that writing it takes no core from them. */
async function workOffBacklog(replicas: ServiceProcess[], reports: FlowReport[]): Promise<Cost> {
  const goal = sum(await finishedMessages(replicas)) + copies * Math.ceil(reports.length / BATCH_REPORTS);
  for (const { pid = 0 } of replicas) process.kill(pid, 'SIGSTOP');
  await sendCopies(reports, copies);
  return costOf(replicas, async () => {
    for (const { pid = 0 } of replicas) process.kill(pid, 'SIGCONT');
    while (sum(await finishedMessages(replicas)) < goal) await sleep(200);
  });
}

/** From the probe's signing a batch until its verdicts are stored in the services' topics. */
async function measureLatency(
  classifier: ServiceProcess,
  reports: FlowReport[],
  reportsPerSecond: number,
): Promise<{ reports: number; text: string }> {
  const limits = [0.01, 0.025, 0.05, 0.1];
  const read = (): Promise<number[]> =>
    Promise.all(
      [...limits.map((limit) => `${AGE}_bucket{le="${limit}"`), `${AGE}_count`].map((name) => classifier.metric(name)),
    );
  const before = await read();
  // Settled and unsettled flows come in runs, so each batch takes from all over the capture.
  const stride = 7919;
  let sent = 0;
  for (const start = performance.now(); performance.now() - start < seconds * 1000;) {
    const pause = sleep(SEND_EVERY_MILLISECONDS);
    const due = Math.min(MAX_PACED_REPORTS, ((performance.now() - start) * reportsPerSecond) / 1000 - sent);
    const state = stateOf(1e6 + Math.floor(sent / reports.length));
    const batch = Array.from({ length: due }, () => reports[(sent++ * stride) % reports.length]);
    await cluster.bus.produce([writer.write(batch, state)]);
    await pause;
  }
  await classified();
  const counts = (await read()).map((count, index) => count - before[index]);
  const within = limits.map(
    (limit, index) => `${((100 * counts[index]) / counts[limits.length]).toFixed(1)}% within ${1000 * limit} ms`,
  );
  return { reports: sent, text: `${within.join(', ')} (${whole(sent / seconds)} reports/s were sent)` };
}
