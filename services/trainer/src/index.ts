import { setTimeout as sleep } from 'node:timers/promises';
import type { Catalog } from '@flowsieve/catalog';
import { followCatalog, ModelClient } from '@flowsieve/catalog-client';
import type { ModelSet } from '@flowsieve/models';
import { TrainerServiceService } from '@flowsieve/proto/trainer';
import { consumeLabelled } from '@flowsieve/reports';
import { defineService, type Host } from '@flowsieve/runtime';
import { followOptOuts } from '@flowsieve/usage/follow-opt-outs';
import pLimit from 'p-limit';
import { trainerApi } from './api.ts';
import { Groups } from './groups.ts';
import { Workshop } from './jobs/workshop.ts';
import { Learner, type Snapshot } from './learner.ts';
import { Collector } from './sample/collector.ts';
import type { Sample } from './sample/sample.ts';
import { trainerSettings } from './settings.ts';
import { Store } from './store.ts';

/** A crash loses at most this much of a sample, and a busy one is not written flow by flow. */
const SAVE_SECONDS = 30;

export const trainer = defineService({
  description: 'learn from the flows that rules label, promote better models, and group what is unknown',
  settings: trainerSettings,
  needs: {
    bus: 'required',
    database: 'required',
    server: 'required',
    catalogApi: 'required',
    exporterApi: 'required',
    clusterKey: 'required',
  },
  async start(settings, { bus, database, server, catalogApi, exporterApi, clusterKey }, host) {
    const store = new Store(database);
    const stored = await host.persist('read the sample', () => store.open());
    const feed = await followCatalog(catalogApi, host);
    const optOuts = await followOptOuts(exporterApi, host);
    const collector = new Collector(settings, optOuts, stored.flows.splice(0));
    const { sample } = collector;
    const inTurn = pLimit(1);
    const save = (): Promise<void> => {
      collector.purge(feed.current.catalog);
      return inTurn(() => collector.save((ids) => store.saveFlows(ids, (id) => sample.get(id))));
    };
    const saveOrWarn = warnOnFailure(host, 'store the sample', save);

    let promoted: { digest: string; models: ModelSet } | undefined;
    const snapshot: Snapshot = async () => {
      const version = feed.current.modelVersion;
      // In a restored database, the same number may be another set's.
      const { digest } = feed.current.models;
      if (promoted?.digest !== digest) promoted = { digest, models: await feed.loadModels(version, 'all') };
      const { catalog } = feed.current;
      collector.purge(catalog);
      const { backend, trainSamples: samples } = settings;
      return { version, models: promoted.models, catalog, flows: sample.flows(), backend, samples, seed: sample.size };
    };
    const workshop = new Workshop(host);
    const registry = new ModelClient(catalogApi);
    const learner = new Learner({ settings, snapshot, workshop, registry, store, host }, stored.runs);
    const groups = new Groups(sample, snapshot, workshop, optOuts);

    await saveOrWarn();
    host.onStop(saveOrWarn);
    optOuts.onChange(() => {
      groups.forget();
      void saveOrWarn();
    });
    exposeMetrics(host, sample, workshop);
    const catalog = (): Catalog => feed.current.catalog;
    server.add(
      TrainerServiceService,
      trainerApi({ sample, learner, groups, workshop, catalog, save, learnsSensitive: settings.learnSensitive }),
    );
    await consumeLabelled(bus, host, {
      name: 'trainer',
      clusterKey,
      handle(batches) {
        collector.add(batches);
      },
    });
    void repeat(host, SAVE_SECONDS, saveOrWarn);
    void repeat(
      host,
      settings.trainCheckSeconds,
      warnOnFailure(host, 'check the models', () => learner.check()),
    );
  },
});

function exposeMetrics({ metrics }: Host, sample: Sample, workshop: Workshop): void {
  const help = "Flows in the trainer's sample";
  metrics.gaugeOf('trainer_sample_flows', help, () => sample.size - sample.unknownFlows, { kind: 'labelled' });
  metrics.gaugeOf('trainer_sample_flows', help, () => sample.unknownFlows, { kind: 'unknown' });
  metrics.gaugeOf('trainer_busy', '1 while the trainer trains, scores or groups', () => (workshop.progress ? 1 : 0));
}

function warnOnFailure(host: Host, what: string, work: () => Promise<void>): () => Promise<void> {
  return () =>
    work().catch((error: unknown) => {
      if (!host.stopping.aborted) host.warn(`could not ${what}; will try again`, { cause: (error as Error).message });
    });
}

async function repeat({ stopping }: Host, seconds: number, work: () => Promise<void>): Promise<void> {
  while (await sleep(1000 * seconds, true, { signal: stopping }).catch(() => false)) await work();
}
