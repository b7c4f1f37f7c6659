import { type CatalogStore, openStore } from '@flowsieve/catalog-store';
import { FlowsieveError } from '@flowsieve/errors';
import { CatalogServiceService } from '@flowsieve/proto/catalog';
import { ModelServiceService } from '@flowsieve/proto/models';
import { ProbeServiceService } from '@flowsieve/proto/probes';
import { defineService, type Host } from '@flowsieve/runtime';
import { catalogApi } from './catalog-api.ts';
import { modelApi, probeApi } from './registry-apis.ts';
import { readProbes, readSeeds, settings } from './settings.ts';

export const catalogService = defineService({
  description: 'keep the services, applications, rules, models and probes that the other services follow',
  settings,
  needs: { database: 'required', server: 'required', builtIn: 'required' },
  async start(given, { database, server, builtIn }, host) {
    const seeds = await readSeeds(given, builtIn);
    const probes = await readProbes(given);
    const outages = host.metrics.counter('catalog_database_outages_total', 'Times that the database could not be read');
    const store = await whenAvailable(host, () =>
      openStore(database, seeds, ({ message }) => {
        outages.inc();
        host.warn('could not read the database; serving the last copy', { cause: message });
      }),
    );
    host.onStop(() => store.replica.stop());
    for (const probe of probes) {
      await whenAvailable<unknown>(host, () =>
        given.restoreProbes ? store.probes.add(probe, true) : store.probes.seed(probe),
      );
    }

    server.add(CatalogServiceService, catalogApi(store));
    server.add(ModelServiceService, modelApi(store));
    server.add(ProbeServiceService, probeApi(store));
    observe(store, host).catch(host.fail);
  },
});

/** Waits for a database that is away. Waiting mends no other failure. */
function whenAvailable<Result>(host: Host, attempt: () => Promise<Result>): Promise<Result> {
  return host.persist(
    'reach the database',
    attempt,
    (error) => error instanceof FlowsieveError && error.code === 'unavailable',
  );
}

async function observe({ replica }: CatalogStore, { metrics, log, stopping }: Host): Promise<void> {
  metrics.gaugeOf('catalog_database_up', '1 while the database answers', () => Number(replica.isInTouch));
  const entries = metrics.gauge('catalog_entries', 'Services, applications and probes that are listed', ['kind']);
  const revisionGauge = metrics.gauge('catalog_stored_revision', 'The newest revision of the catalog');
  const modelsGauge = metrics.gauge('catalog_promoted_model_version', 'The version of the promoted model set');
  for await (const { snapshot, models, probes } of replica.watch(stopping)) {
    const { revision, catalog } = snapshot;
    const counts = {
      services: catalog.services.length,
      applications: catalog.applications.length,
      probes: probes.byId.size,
    };
    for (const [kind, count] of Object.entries(counts)) entries.set({ kind }, count);
    revisionGauge.set(revision);
    modelsGauge.set(models?.version ?? 0);
    log.info({ revision, modelVersion: models?.version, ...counts }, 'serving the catalog');
  }
}
