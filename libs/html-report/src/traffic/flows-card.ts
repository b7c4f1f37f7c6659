import { type Catalog, disclosedLabel, RuleSet, UNKNOWN_SERVICE } from '@flowsieve/catalog';
import type { LabelledFlow } from '@flowsieve/models';
import { formatAddress, protocolName } from '@flowsieve/packets';
import type { Card } from '../page.ts';
import { verdictCell } from './quality-card.ts';
import type { ServiceTones } from './service-tones.ts';
import type { Traffic } from './traffic.ts';

export function flowsCard({ largestFlows, total, catalog, namesSensitive }: Traffic, tones: ServiceTones): Card {
  const flows = largestFlows.items();
  const hasSubscribers = flows.some(({ report }) => report.subscriber !== null);
  const hidesServer = namesSensitive ? () => false : sensitiveServers(flows, catalog);
  const rows = flows.map((flow) => {
    const { report } = flow;
    const { service, application } = disclosedLabel(flow, namesSensitive);
    // The far end's name, address or port would say what the label may not.
    const isPrivate = hidesServer(flow);
    return [
      tones.cell(service ?? UNKNOWN_SERVICE),
      application,
      report.bytesUp + report.bytesDown,
      isPrivate ? null : report.serverName,
      flow.basis === 'model' ? `model, ${Math.round(100 * (flow.confidence ?? 0))}%` : flow.basis,
      verdictCell(report.quality, flow.service),
      isPrivate && !report.clientIsHome ? null : formatAddress(report.client),
      isPrivate && report.clientIsHome ? null : formatAddress(report.server),
      protocolName(report.protocol) +
        (isPrivate || report.serverPort === 0 ? '' : ` ${report.clientPort} → ${report.serverPort}`),
      Math.floor(report.start / 1000),
      (report.end - report.start) / 1e6,
      ...(hasSubscribers ? [report.subscriber] : []),
    ];
  });
  return {
    title: 'Flows',
    note: '"flowsieve explain CAPTURE ADDRESS PORT" says why a flow got its label.',
    figures: [
      {
        kind: 'table',
        main: { rowName: 'flows', total: total.flows },
        columns: [
          { name: 'Service' },
          { name: 'Application' },
          { name: 'Bytes', unit: 'bytes' },
          { name: 'Server name' },
          { name: 'Basis' },
          { name: 'Quality' },
          { name: 'Client' },
          { name: 'Server' },
          { name: 'Protocol' },
          { name: 'Start (UTC)', unit: 'time' },
          { name: 'Duration', unit: 'seconds' },
          ...(hasSubscribers ? [{ name: 'Subscriber' }] : []),
        ],
        rows,
      },
    ],
  };
}

/** A ping or a time request has a label of its own, but its server gives a lock away all the same. */
function sensitiveServers(flows: readonly LabelledFlow[], catalog: Catalog): (flow: LabelledFlow) => boolean {
  const rules = new RuleSet(catalog);
  const sensitive = new Set(catalog.services.filter((service) => service.sensitive).map(({ id }) => id));
  const farEndOf = ({ report }: LabelledFlow): string => String(report.clientIsHome ? report.server : report.client);
  const isTelling = ({ service, report: { serverName } }: LabelledFlow): boolean =>
    service?.sensitive === true || (serverName !== null && sensitive.has(rules.findByName(serverName)?.service ?? ''));
  const farEnds = new Set(flows.filter(isTelling).map(farEndOf));
  return (flow) => farEnds.has(farEndOf(flow));
}
