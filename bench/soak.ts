// Runs the services under a steady load through Kafka, and prints how each one's memory moved.
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { Cluster } from '../test/servers/cluster.ts';
import { startKafka } from '../test/servers/kafka.ts';
import { startPostgres } from '../test/servers/postgres.ts';
import { sampleReports } from '../test/servers/sample-reports.ts';
import type { ServiceProcess } from '../test/servers/service.ts';
import { SteadyLoad } from '../test/servers/steady-load.ts';

const { values } = parseArgs({
  options: { minutes: { type: 'string', default: '30' }, 'homes-per-second': { type: 'string', default: '10' } },
});
const PARTS = 6;
const SAMPLES_PER_PART = 30;
const MEMORY = {
  resident: 'process_resident_memory_bytes',
  'old heap': 'nodejs_heap_space_size_used_bytes{space="old"}',
  'young heap': 'nodejs_heap_space_size_total_bytes{space="new"}',
};

const [kafka, postgres] = await Promise.all([startKafka(), startPostgres()]);
const cluster = new Cluster(kafka.broker, postgres.url, ['mirror', 'gateway']);
try {
  await cluster.start();
  const sample = join(import.meta.dirname, '../examples/home.pcap');
  const later = [
    cluster.serviceClassifier(),
    cluster.applicationClassifier('--every-service'),
    // The sample is bounded, and this bound is reached early.
    cluster.trainer(postgres.url, '--training-flows=1000', '--train-check-seconds=86400'),
    cluster.capture('gateway', [`--file=${sample}`, '--paced', '--loop', '--interval-seconds=5']),
  ];
  await Promise.all(later.map((service) => service.start()));
  const reports = await sampleReports(true);
  const load = new SteadyLoad(cluster, 'mirror', reports);
  load.start(Number(values['homes-per-second']));

  const rows: Record<string, Record<string, number>> = {};
  const partMinutes = Number(values.minutes) / PARTS;
  for (let part = 1; part <= PARTS; part++) {
    const column = `to ${Number((part * partMinutes).toFixed(1))} min`;
    for (const [name, least] of await leastMemory(cluster.processes, partMinutes)) {
      rows[name] = { ...rows[name], [column]: Math.round(least / 1e5) / 10 };
    }
    console.error(column, JSON.stringify(Object.values(rows).map((row) => row[column])));
  }
  await load.stop();
  await cluster.drained();
  const stored = (await cluster.usage(['subscriber'], 'mirror')).map(({ packets }) => packets);
  console.log('The least memory in each part of the run, in MB:');
  console.table(rows);
  console.log(`${load.homes * reports.length} reports of ${load.homes} homes, besides the gateway's`);
  if (stored.length !== load.homes || new Set(stored).size !== 1)
    throw new Error('the stored usage is not what was sent');
} finally {
  await cluster.stop();
  await Promise.all([kafka.stop(), postgres.stop()]);
}

/** The floor of the garbage collector's sawtooth is what a leak raises. */
async function leastMemory(services: readonly ServiceProcess[], minutes: number): Promise<Map<string, number>> {
  const least = new Map<string, number>();
  for (let sample = 0; sample < SAMPLES_PER_PART; sample++) {
    const pause = sleep((minutes * 60_000) / SAMPLES_PER_PART);
    for (const service of services) {
      for (const [kind, metric] of Object.entries(MEMORY)) {
        const name = `${service.name}, ${kind}`;
        least.set(name, Math.min(least.get(name) ?? Infinity, await service.metric(metric)));
      }
    }
    await pause;
  }
  return least;
}
