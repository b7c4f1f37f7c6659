import type { Board, Panel } from './layout.ts';
import { inNamespace, rate, series } from './queries.ts';

const age = (quantile: number, where?: string): string =>
  `histogram_quantile(${quantile}, ${rate('report_age_seconds_bucket', { by: 'stage, le', where })})`;
/** Two controllers overlap for a moment in an upgrade. */
const LAG = `max by (stage, topic) (${series('consumer_lag')})`;

export const pipeline: Board = {
  title: 'Pipeline',
  figures: [
    {
      title: 'Pods down',
      description: 'Pods that Prometheus cannot scrape.',
      unit: 'none',
      queries: { down: `sum(1 - ${inNamespace('up')})` },
    },
    {
      title: 'Waiting batches',
      description: 'In Kafka, for all stages.',
      unit: 'short',
      queries: { lag: `sum(${LAG})` },
    },
    {
      title: 'Time to a verdict',
      description: "99th percentile, from a probe's sending a batch to the service classifier's finishing it.",
      unit: 's',
      queries: { latency: age(0.99, 'stage="service-classifier"') },
    },
    {
      title: 'Bytes not billed',
      description: 'In the reports that probes have dropped, over the time shown.',
      unit: 'bytes',
      queries: { lost: `sum(increase(${series('usage_lost_bytes_total')}[$__range]))` },
    },
  ],
  graphs: [
    {
      title: 'Batches by stage',
      description: 'The first stage that falls to zero is where the pipeline has stopped.',
      unit: 'cps',
      queries: { '{{stage}}': rate('stage_messages_total', { by: 'stage' }) },
    },
    {
      title: 'Lag by stage',
      description: 'Batches that wait in Kafka, as the controller measures them.',
      unit: 'short',
      queries: { '{{stage}}': `sum by (stage) (${LAG})` },
    },
    ...Object.entries({ median: 0.5, '99th percentile': 0.99 }).map(([name, quantile]): Panel => ({
      title: `Latency by stage, ${name}`,
      description: "From a probe's sending a batch to the stage's finishing it. A probe's clock error is part of it.",
      unit: 's',
      queries: { '{{stage}}': age(quantile) },
    })),
    {
      title: 'Packets',
      description: 'Read by the probes in the cluster, and dropped by any probe, as its reports tell.',
      unit: 'pps',
      queries: { read: rate('capture_packets_total'), dropped: rate('usage_lost_packets_total') },
    },
    {
      title: 'Reports by outcome',
      description: 'Duplicates follow a restart and are not counted. Dropped ones are lost for good.',
      unit: 'cps',
      queries: {
        '{{outcome}}': rate('usage_reports_total', { by: 'outcome' }),
        'dropped by a probe': rate('usage_lost_reports_total'),
      },
    },
    {
      title: 'Refused and retried batches',
      description: 'A refused batch goes to the dead-letter topic. A failed one is tried until it works.',
      unit: 'cps',
      queries: {
        'refused by {{stage}}: {{reason}}': rate('dead_letters_total', { by: 'stage, reason' }),
        'failed in {{stage}}': rate('stage_failures_total', { by: 'stage' }),
      },
    },
    {
      title: 'Outboxes',
      description: 'Reports that probes in the cluster hold because Kafka has not taken them.',
      unit: 'bytes',
      queries: { '{{pod}}': `max by (pod) (${series('outbox_bytes')})` },
    },
    {
      title: 'Flow tables',
      description:
        'Open flows in the probes in the cluster, and those ended early each second because a table was full.',
      unit: 'short',
      queries: { open: `sum(${series('capture_flows')})`, evicted: rate('capture_evicted_flows_total') },
    },
    {
      title: 'Application classifiers',
      description: 'Deployments that the controller wants, has available, and keeps until their topic is drained.',
      unit: 'none',
      queries: { '{{state}}': `max by (state) (${series('controller_deployments')})` },
    },
    {
      title: 'Cores',
      description: 'A pod works on one thread, so add replicas when the busiest nears 1.',
      unit: 'short',
      queries: {
        '{{component}}': `max by (component) (rate(${inNamespace('process_cpu_seconds_total')}[$__rate_interval]))`,
      },
    },
    {
      title: 'Memory',
      description: 'Resident memory of the largest pod of each kind.',
      unit: 'bytes',
      queries: { '{{component}}': `max by (component) (${inNamespace('process_resident_memory_bytes')})` },
    },
  ],
};
