import { followCatalog } from '@flowsieve/catalog-client';
import type { FlowReport } from '@flowsieve/flows';
import { VerdictServiceService } from '@flowsieve/proto/verdicts';
import { consumeStage, readReports, REPORTS_TOPIC, SERVICE_CLASSIFIER_GROUP } from '@flowsieve/reports';
import { defineService } from '@flowsieve/runtime';
import { tuneForManyMessages } from '@flowsieve/runtime/v8-settings';
import { backendSettings, serveServiceLevel, startBackend } from '@flowsieve/serving';
import { FanOut } from './fan-out.ts';
import { LabelMetrics } from './label-metrics.ts';
import { VerdictHub } from './verdict-hub.ts';

/** About 2,000 reports: enough for the model's batches, and few enough to die young in the garbage collector. */
const MAX_RUN_BYTES = 192 << 10;
const NO_REPORTS: FlowReport[] = [];

export const serviceClassifier = defineService({
  description: "label the probes' reports by service in real time, and pass them on to one topic for each",
  settings: backendSettings,
  needs: {
    bus: 'required',
    server: 'required',
    catalogApi: 'required',
    exporterApi: 'optional',
    clusterKey: 'required',
    builtIn: 'required',
  },
  async start(settings, { bus, server, catalogApi, exporterApi, clusterKey, builtIn }, host) {
    tuneForManyMessages();
    const backend = await startBackend(settings, host);
    const feed = await followCatalog(catalogApi, host);
    const level = await serveServiceLevel({ feed, builtIn }, backend, host);
    const metrics = new LabelMetrics(host.metrics);
    const fanOut = new FanOut(bus, clusterKey);
    const hub = new VerdictHub({ bus, clusterKey, exporterApi, feed }, host);
    // Ahead of their first flows, which would otherwise wait for them.
    const createTopics = (): Promise<void> =>
      host.persist('create topics', () => fanOut.createTopics(feed.current.catalog.services));
    feed.onChange(() => void createTopics().catch(host.fail));
    await createTopics();

    const consumer = await consumeStage(bus, host, {
      name: 'service-classifier',
      group: SERVICE_CLASSIFIER_GROUP,
      topic: REPORTS_TOPIC,
      maxRunBytes: MAX_RUN_BYTES,
      read: (message) => [readReports(message, feed.current.probes)],
      handle(batches) {
        // `flatMap` is several times slower.
        const flows = level.label(NO_REPORTS.concat(...batches.map(({ reports }) => reports)));
        metrics.count(flows, level.classifier);
        return fanOut.messagesOf(batches, flows);
      },
    });
    host.onStop(() => consumer.stop());
    host.readyWhen(SERVICE_CLASSIFIER_GROUP, () => consumer.isRunning);

    server.add(VerdictServiceService, {
      watchVerdicts: { roles: ['reader'], handle: (filter, { signal }) => hub.watch(filter, signal) },
      getClassifier: {
        roles: ['reader'],
        handle: () => ({
          backend: backend.name,
          device: backend.device,
          catalogRevision: feed.current.revision,
          modelVersion: level.modelVersion,
        }),
      },
    });
  },
});
