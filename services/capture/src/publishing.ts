import type { Bus } from '@flowsieve/bus';
import { FlowsieveError } from '@flowsieve/errors';
import { Outbox, Publisher, Spool } from '@flowsieve/probe';
import { ReportWriter } from '@flowsieve/reports';
import type { Host, Resources } from '@flowsieve/runtime';
import type { Feed } from '@flowsieve/serving';
import type { Settings } from './settings.ts';
import type { Source } from './source.ts';

interface Context extends Partial<Pick<Resources, 'probe' | 'sealingKey'>> {
  bus: Bus;
  feed: Feed;
  source: Source;
  stateFolder: string | undefined;
}

export async function startPublishing(settings: Settings, context: Context, host: Host): Promise<Publisher> {
  const { bus, probe, sealingKey, feed, source, stateFolder } = context;
  if (!probe) throw new FlowsieveError('bad-usage', '--kafka-brokers needs --probe-id and --probe-key-file');
  const spool = stateFolder ? await Spool.open(stateFolder) : undefined;
  if (spool?.isEmpty === false) host.log.info({ outboxBytes: spool.bytes }, 'found reports from an earlier run');
  const publisher = new Publisher(
    {
      bus,
      writer: new ReportWriter({ probe, sealingKey, sendsPackets: settings.sendPackets }),
      outbox: new Outbox(spool, settings.outboxMegabytes * 2 ** 20, host),
      sourceCanWait: source.kind !== 'interface' && !settings.paced,
      state: () => ({
        catalogRevision: feed.current.revision,
        modelVersion: feed.current.modelVersion,
        droppedPackets: source.dropped,
      }),
    },
    host,
  );
  host.onStop(async () => {
    if (!(await publisher.close()) && source.kind !== 'file') {
      throw new FlowsieveError('unavailable', 'some reports reached neither Kafka nor the disk, and are lost');
    }
  });

  const checkModels = (): void => {
    if (feed.current.models.representation !== 'bytes' || settings.sendPackets) return;
    host.warn("the promoted models read packets' bytes; without --send-packets only rules label this probe's flows");
  };
  feed.onChange(checkModels);
  checkModels();
  return publisher;
}
