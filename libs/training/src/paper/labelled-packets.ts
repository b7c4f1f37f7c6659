import { OTHER_APPLICATION, type RuleSet } from '@flowsieve/catalog';
import { CaptureFlows, CapturePackets } from '@flowsieve/flows';
import { keyOfReport, type ReadingListener, readExamples } from '../data/examples.ts';
import type { LabelledCapture } from '../data/labelled-captures.ts';

export interface LabelledPacket {
  bytes: Uint8Array;
  service: string;
  application: string;
  /** The same for the packets of one flow. */
  flow: string;
}

/** Above the 12,738 of the paper's largest application. */
const MAX_PACKETS_PER_APPLICATION = 15_000;

/** In `service/application/` folders every IP packet counts, as in the paper's Table I. */
export async function readLabelledPackets(
  captures: readonly LabelledCapture[],
  { rules, homeNetworks }: { rules: RuleSet; homeNetworks?: readonly string[] },
  listener: ReadingListener,
): Promise<LabelledPacket[]> {
  const flows = new CaptureFlows({ rules, homeNetworks });
  const labelled: LabelledCapture[] = [];
  for (const capture of captures) {
    const { labelling } = capture;
    if (labelling.kind === 'rules') labelled.push(await withRuleLabels(capture, flows, listener));
    else if (labelling.kind === 'rows') labelled.push(capture);
    else labelled.push({ ...capture, labelling: { ...labelling, includesBackground: true } });
  }
  const { examples } = await readExamples(labelled, new CapturePackets(), listener, MAX_PACKETS_PER_APPLICATION);
  return examples.map(({ report, capture, service, application }) => ({
    bytes: report.firstPackets[0],
    service,
    application: application ?? OTHER_APPLICATION,
    flow: `${capture} ${keyOfReport(report)}`,
  }));
}

/** Rules judge whole flows, so their labels are found in a pass of their own. */
async function withRuleLabels(
  capture: LabelledCapture,
  flows: CaptureFlows,
  listener: ReadingListener,
): Promise<LabelledCapture> {
  const { examples } = await readExamples([capture], flows, listener);
  const byFlow = new Map(
    examples.map(({ report, service, application }) => [keyOfReport(report), { service, application }]),
  );
  return { ...capture, labelling: { kind: 'rows', byFlow } };
}
