import { FlowsieveError } from '@flowsieve/errors';
import { UsageServiceService } from '@flowsieve/proto/usage';
import { consumeLabelled } from '@flowsieve/reports';
import { defineService } from '@flowsieve/runtime';
import { UsageStore } from '@flowsieve/usage';
import { exportFlows } from './collectors.ts';
import { settings } from './settings.ts';
import { programSwitches } from './switches.ts';
import { TallyMetrics } from './tally-metrics.ts';
import { keepUp } from './upkeep.ts';
import { usageApi } from './usage-api.ts';

export const exporter = defineService({
  description: 'store usage and quality, answer for them, and feed flow collectors and OpenFlow switches',
  settings,
  needs: {
    bus: 'required',
    database: 'required',
    server: 'required',
    clusterKey: 'required',
    builtIn: 'required',
    addressKey: 'optional',
    catalogApi: 'optional',
  },
  async start(given, resources, host) {
    const { bus, database, server, clusterKey, addressKey } = resources;
    const hasCollectors = given.ipfix.length + given.netflow.length > 0;
    const hasSwitches = given.openflow.length > 0;
    if ((hasCollectors || hasSwitches) && !addressKey) {
      throw new FlowsieveError(
        'bad-usage',
        '--ipfix, --netflow and --openflow send addresses, so they need --address-key-file',
      );
    }
    await host.persist('reach the database', () => database.query('select'));
    const store = await UsageStore.open(database, given);
    server.add(UsageServiceService, usageApi(store, host));
    keepUp(store, host);

    const metrics = new TallyMetrics(host.metrics);
    const toCollectors = hasCollectors ? await exportFlows(given, resources, host) : undefined;
    await consumeLabelled(bus, host, {
      name: 'exporter',
      clusterKey,
      addressKey: hasCollectors ? addressKey : undefined,
      async handle(batches) {
        const tally = await store.ingest(
          batches.map(({ probe, scope, origin, flows }) => ({
            probe,
            scope,
            boot: origin.boot,
            losses: origin,
            flows,
          })),
        );
        metrics.add(tally);
        // After the commit, so that a collector gets no report twice and none of a subscriber who has opted out.
        await toCollectors?.(tally.stored);
      },
    });
    if (hasSwitches) await programSwitches(given, resources, store, host);
  },
});
