import { applicationPath, type Catalog } from '@flowsieve/catalog';
import type { LabelledFlow } from '@flowsieve/models';
import { parseCollector } from '../collector.ts';
import { DatagramSender } from '../datagram-sender.ts';
import { ExportLabels } from '../export-label.ts';
import { Exporter } from '../exporter.ts';
import type { FlowExportSettings } from '../settings.ts';
import { ipfix, netflow } from './dialects.ts';
import { FlowEncoder } from './flow-encoder.ts';

/** The longest that a restarted collector lacks templates and names. Only those in use are sent, so it costs little. */
const ANNOUNCE_MILLISECONDS = 10_000;
const DIALECTS = { ipfix, netflow };

interface Target {
  sender: DatagramSender;
  encoder: FlowEncoder;
  announcedAt: number;
  errorsSeen: number;
}

/** Sends labelled flows to IPFIX and NetFlow v9 collectors. */
export class FlowExporter extends Exporter {
  private readonly targets: Target[] = [];
  private readonly labels: ExportLabels;
  private readonly catalog: () => Catalog;
  private descriptions: { of: Catalog; byName: Map<string, string> } | undefined;

  /** `catalog` gives the current one. */
  constructor(settings: FlowExportSettings & { nameSensitive: boolean }, catalog: () => Catalog) {
    super();
    this.catalog = catalog;
    this.labels = new ExportLabels(settings.nameSensitive);
    const { observationDomain, exportRate } = settings;
    for (const protocol of ['ipfix', 'netflow'] as const) {
      for (const collector of settings[protocol].map(parseCollector)) {
        const sender = this.addSender(protocol, new DatagramSender(collector, exportRate));
        const dialect = DIALECTS[protocol](observationDomain, collector.isNfdump);
        const encoder = new FlowEncoder(dialect, observationDomain, this.descriptionOf, sender.add.bind(sender));
        this.targets.push({ sender, encoder, announcedAt: -Infinity, errorsSeen: 0 });
      }
    }
  }

  /** Queues the flows and returns at once. What finds no room is dropped and counted. */
  send(flows: readonly LabelledFlow[]): void {
    const now = performance.now();
    for (const target of this.targets) {
      const { sender, encoder } = target;
      // After an error the collector may have been down, and so have lost what it was told.
      if (now - target.announcedAt > ANNOUNCE_MILLISECONDS || sender.counters.errors > target.errorsSeen) {
        encoder.announceAgain();
        target.announcedAt = now;
        target.errorsSeen = sender.counters.errors;
      }
      for (const flow of flows) {
        const { report } = flow;
        const records = Math.sign(report.packetsUp) + Math.sign(report.packetsDown);
        if (report.kind === 'early' || records === 0) continue;
        if (sender.hasRoom) encoder.add(report, this.labels.of(flow));
        else sender.counters.droppedRecords += records;
      }
      encoder.writer.flush();
    }
  }

  private readonly descriptionOf = (name: string): string => {
    const catalog = this.catalog();
    if (this.descriptions?.of !== catalog) {
      const byName = new Map(
        catalog.applications.map((application) => [applicationPath(application), application.name]),
      );
      this.descriptions = { of: catalog, byName };
    }
    return this.descriptions.byName.get(name) ?? name;
  };
}
