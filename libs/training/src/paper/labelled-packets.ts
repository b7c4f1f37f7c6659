import { OTHER_APPLICATION, type RuleSet } from '@flowsieve/catalog';
import { CaptureFlows, CapturePackets } from '@flowsieve/flows';
import { keyOfReport, type ReadingListener, readExamples } from '../data/examples.ts';
import type { LabelledCapture } from '../data/labelled-captures.ts';
import { groupBy } from '../group-by.ts';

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
  // Rules judge whole flows, so their labels are found in a pass of their own.
  const unlabelled = captures.filter(({ labelling }) => labelling.kind === 'rules');
  const ruled = groupBy(
    (await readExamples(unlabelled, new CaptureFlows({ rules, homeNetworks }), listener)).examples,
    ({ capture }) => capture,
  );
  const labelled = captures.map(({ labelling, ...capture }): LabelledCapture => {
    if (labelling.kind === 'rows') return { ...capture, labelling };
    if (labelling.kind === 'folder') return { ...capture, labelling: { ...labelling, includesBackground: true } };
    const byFlow = new Map(ruled.get(capture.path)?.map((example) => [keyOfReport(example.report), example]));
    return { ...capture, labelling: { kind: 'rows', byFlow } };
  });
  const { examples } = await readExamples(labelled, new CapturePackets(), listener, MAX_PACKETS_PER_APPLICATION);
  return examples.map(({ report, capture, service, application }) => ({
    bytes: report.firstPackets[0],
    service,
    application: application ?? OTHER_APPLICATION,
    flow: `${capture} ${keyOfReport(report)}`,
  }));
}
