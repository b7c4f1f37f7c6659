import { RuleSet } from '@flowsieve/catalog';
import { FlowsieveError } from '@flowsieve/errors';
import { CaptureFlows } from '@flowsieve/flows';
import { linkNetworks } from '@flowsieve/live';
import { trackerOptionsFor } from '@flowsieve/models';
import { defineService } from '@flowsieve/runtime';
import type { ModelSource } from '@flowsieve/serving';
import { startLocalUses } from './local-uses.ts';
import { startPublishing } from './publishing.ts';
import { readSource } from './read-source.ts';
import { GATEWAY_MAX_FLOWS, settings } from './settings.ts';
import { findSource } from './source.ts';
import { CATALOG_WAIT_MILLISECONDS, openFeed, openStateFolder } from './state.ts';
import { openSubscribers } from './subscribers.ts';

export { stateDirectory } from './settings.ts';

export const capture = defineService({
  description: 'track the flows of an interface, a pipe or a file, report them to Kafka, and mark them',
  settings,
  needs: { bus: 'optional', probe: 'optional', sealingKey: 'optional', catalogApi: 'optional', builtIn: 'required' },
  async start(given, resources, host) {
    const { bus, builtIn } = resources;
    const source = await findSource(given, host.stopping);
    if (!bus && !given.mark && given.sflow.length === 0) {
      throw new FlowsieveError('bad-usage', 'there is nothing to do: give --kafka-brokers, --mark or --sflow');
    }
    const subscribers = await openSubscribers(given, host);
    const stateFolder = await openStateFolder(given, source, resources.probe?.id, host);
    const feed = await openFeed(resources, stateFolder, host);
    const publisher = bus && (await startPublishing(given, { ...resources, bus, feed, source, stateFolder }, host));

    const keepsPackets = given.sendPackets || feed.current.models.representation === 'bytes';
    const models: ModelSource = {
      feed,
      builtIn,
      patienceMilliseconds: source.kind === 'file' ? undefined : CATALOG_WAIT_MILLISECONDS,
      objection: (form) =>
        form === 'bytes' && !keepsPackets ? "it reads packets' bytes: restart to use it" : undefined,
    };
    const uses = await startLocalUses(given, models, host);
    const flows = new CaptureFlows({
      ...trackerOptionsFor(keepsPackets ? 'bytes' : 'shape'),
      rules: new RuleSet(feed.current.catalog),
      hideNames: given.hideNames,
      homeNetworks: given.home,
      linkNetworks: source.kind === 'interface' ? () => linkNetworks(source.name) : undefined,
      maxFlows: given.maxFlows ?? (given.mark ? GATEWAY_MAX_FLOWS : undefined),
      schedule: { intervalSeconds: given.intervalSeconds },
      sampleShare: publisher ? given.sampleShare : 0,
      measureQuality: publisher !== undefined && given.quality,
      subscribers,
      observers: uses?.observers,
      live: source.kind === 'interface' || source.kind === 'pipe',
      paced: given.paced,
      signal: host.stopping,
    });
    feed.onChange(({ catalog }, previous) => {
      if (catalog !== previous.catalog) flows.setRules(new RuleSet(catalog));
    });

    const reading = readSource({ source, loop: given.loop, flows, uses, publisher }, host).then(host.finish, host.fail);
    host.onStop(() => reading);
  },
});
