import type { Bus } from '@flowsieve/bus';
import { UNKNOWN_SERVICE } from '@flowsieve/catalog';
import type { CatalogFeed } from '@flowsieve/catalog-client';
import {
  applicationClassifierGroup,
  DEAD_LETTER_TOPIC,
  LABELLED_TOPIC,
  REPORTS_TOPIC,
  SERVICE_CLASSIFIER_GROUP,
  serviceOfTopic,
  serviceTopic,
  sinkGroup,
} from '@flowsieve/reports';
import type { Host } from '@flowsieve/runtime';
import type { Subscription } from '@flowsieve/workloads';
import { repeat } from './repeat.ts';

const ENSURE_MILLISECONDS = 30_000;
const LAG_MILLISECONDS = 15_000;

/** Creates each service's topic, and measures the lag on the way to the bill: a stage that is down cannot tell its own. */
export function keepTopics(bus: Bus, feed: CatalogFeed, host: Host): void {
  const services = (): string[] => [UNKNOWN_SERVICE, ...feed.current.catalog.services.map(({ id }) => id)];
  const topics = (): string[] => [REPORTS_TOPIC, LABELLED_TOPIC, DEAD_LETTER_TOPIC, ...services().map(serviceTopic)];
  feed.onChange(repeat(host, 'create topics', ENSURE_MILLISECONDS, () => bus.ensureTopics(topics())));

  const lag = host.metrics.gauge('consumer_lag', 'Messages that wait for a stage', ['stage', 'topic']);
  repeat(host, 'measure lag', LAG_MILLISECONDS, async () => {
    const existing = await bus.listTopics();
    const stages: (Subscription & { stage: string })[] = [
      { stage: 'service-classifier', topic: REPORTS_TOPIC, group: SERVICE_CLASSIFIER_GROUP },
      ...existing
        .flatMap((topic) => serviceOfTopic(topic) ?? [])
        .map((service) => ({ stage: 'application-classifier', ...subscriptionOf(service) })),
      { stage: 'exporter', topic: LABELLED_TOPIC, group: sinkGroup('exporter') },
    ];
    const measured = [];
    for (const { stage, topic, group } of stages) {
      if (existing.includes(topic)) measured.push({ labels: { stage, topic }, waiting: await bus.lag(group, topic) });
    }
    lag.reset();
    for (const { labels, waiting } of measured) lag.set(labels, waiting);
  });
}

export function subscriptionOf(service: string): Subscription {
  return { topic: serviceTopic(service), group: applicationClassifierGroup(service) };
}
