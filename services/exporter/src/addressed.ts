import type { LabelledFlow } from '@flowsieve/models';
import { NO_ADDRESS } from '@flowsieve/reports';
import type { Host } from '@flowsieve/runtime';

type Filter = (flows: readonly LabelledFlow[]) => LabelledFlow[];

/** Keeps the flows whose addresses were unsealed. The rest would show as traffic from nowhere to nowhere. */
export function addressedOnly(sink: 'collectors' | 'switches', host: Host): Filter {
  const left = host.metrics.counter('unaddressed_reports_total', 'Reports left out for lack of addresses', ['sink']);
  left.inc({ sink }, 0);
  return (flows) => {
    const addressed = flows.filter(({ report }) => report.client !== NO_ADDRESS);
    if (addressed.length < flows.length) {
      left.inc({ sink }, flows.length - addressed.length);
      host.warn(
        `reports are not sent to the ${sink}: their probe has no sealing key, or not that of --address-key-file`,
      );
    }
    return addressed;
  };
}
