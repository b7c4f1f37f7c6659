import { followCatalog, servicesWithModel } from '@flowsieve/catalog-client';
import { defineService } from '@flowsieve/runtime';
import { Classifiers, Namespace } from '@flowsieve/workloads';
import { repeat } from './repeat.ts';
import { replicasOf, settings } from './settings.ts';
import { keepTopics, subscriptionOf } from './topics.ts';

/** Changes start a pass at once. This catches the rest: a new template, or a lost event. */
const RESYNC_MILLISECONDS = 10_000;
const RETIRE_MILLISECONDS = 5000;

export const controller = defineService({
  description: 'keep a Kafka topic for each service, and a Kubernetes Deployment for each that has a model',
  settings,
  needs: { bus: 'required', catalogApi: 'required' },
  async start(given, { bus, catalogApi }, host) {
    const { metrics, log } = host;
    const namespace = new Namespace(given.namespace);
    const feed = await followCatalog(catalogApi, host);
    const changes = metrics.counter('controller_changes_total', 'Kubernetes objects that were written', ['action']);
    for (const action of ['create', 'repair', 'delete']) changes.inc({ action }, 0);

    const classifiers = new Classifiers({
      namespace,
      template: given.template,
      isAutoscaled: given.keda,
      replicasOf: (service) => replicasOf(service, given),
      subscriptionOf,
      wanted: () => ({ services: servicesWithModel(feed.current), isCurrent: feed.isConnected }),
      lag: ({ group, topic }) => bus.lag(group, topic),
      onChange(action, { kind, metadata }) {
        changes.inc({ action });
        log.info({ action, kind, name: metadata?.name }, 'changed an object');
      },
    });
    for (const state of ['wanted', 'available', 'draining'] as const) {
      const help = 'Deployments of application classifiers';
      metrics.gaugeOf('controller_deployments', help, () => classifiers.counts[state], { state });
    }

    // Each task runs alone, so that an outage of Kafka holds up no repair.
    const ensure = repeat(host, 'keep the Deployments', RESYNC_MILLISECONDS, () => classifiers.ensure());
    repeat(host, 'remove drained Deployments', RETIRE_MILLISECONDS, () => classifiers.retire(performance.now()));
    repeat(host, 'watch the Deployments', 1000, () =>
      namespace.watchDeployments(classifiers.selector, ensure, host.stopping),
    );
    feed.onChange(ensure);
    keepTopics(bus, feed, host);
  },
});
