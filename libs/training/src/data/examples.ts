import { isConclusive } from '@flowsieve/catalog';
import { namingFile } from '@flowsieve/errors';
import type { FlowReport, ReportReader } from '@flowsieve/flows';
import { fileSource, formatAddress, protocolName } from '@flowsieve/packets';
import { Random } from '../random.ts';
import type { LabelledCapture, Labelling } from './labelled-captures.ts';
import { flowKey, type Label, labelKey } from './labels-file.ts';
import { Reservoir } from './reservoir.ts';

/** A flow with its true label. */
export interface Example extends Label {
  capture: string;
  source: string;
  report: FlowReport;
}

export interface Examples {
  examples: Example[];
  /** Rows of a labels file whose flow is not in their capture. */
  unmatched: Label[];
}

export interface ReadingListener {
  onCapture(done: number, total: number): void;
  onWarning(message: string): void;
}

/** Name lookups and the like happen beside any application, and the rules always know them. */
export const BACKGROUND_SERVICE = 'network';
const BACKGROUND_PORTS = new Set([0, 53, 67, 68, 123, 137, 138, 546, 547, 1900, 5353, 5355]);

/**
 * Runs the captures through the same reader that `classify` uses, and pairs its reports with labels.
 * Of an application with more than `maxPerApplication` reports, a uniform sample is kept.
 */
export async function readExamples(
  captures: readonly LabelledCapture[],
  reader: ReportReader,
  listener: ReadingListener,
  maxPerApplication: number = Infinity,
): Promise<Examples> {
  const random = new Random(0);
  const samples = new Map<string, Reservoir<Example>>();
  const keep = (example: Example): void => {
    const key = labelKey(example);
    const sample = samples.get(key) ?? new Reservoir(maxPerApplication, random);
    samples.set(key, sample);
    sample.add(example);
  };
  const unmatched: Label[] = [];
  for (const [index, { path, source, labelling }] of captures.entries()) {
    const waiting = new Set(labelling.kind === 'rows' ? labelling.byFlow.values() : []);
    const { cutOffAt } = await namingFile(path, async () =>
      reader.read(await fileSource(path), (reports) => {
        for (const report of reports) {
          const label = labelOf(report, labelling);
          if (!label) continue;
          waiting.delete(label);
          keep({ ...label, capture: path, source, report });
        }
      }),
    );
    if (cutOffAt !== undefined) listener.onWarning(`${path}: warning: cut off at byte ${cutOffAt}`);
    for (const label of waiting) unmatched.push(label);
    listener.onCapture(index + 1, captures.length);
  }
  if (unmatched.length > 0) listener.onWarning(`warning: ${unmatched.length} labels match no flow in their capture`);
  return { examples: [...samples.values()].flatMap(({ kept }) => kept), unmatched };
}

export function keyOfReport({ protocol, client, clientPort, server, serverPort }: FlowReport): string {
  return flowKey(protocolName(protocol), formatAddress(client), clientPort, formatAddress(server), serverPort);
}

function labelOf(report: FlowReport, labelling: Labelling): Label | undefined {
  if (labelling.kind === 'rows') return labelling.byFlow.get(keyOfReport(report));
  if (labelling.kind === 'folder') {
    const isBackground = BACKGROUND_PORTS.has(report.serverPort) && labelling.label.service !== BACKGROUND_SERVICE;
    return isBackground && !labelling.includesBackground ? undefined : labelling.label;
  }
  return labelByRule(report);
}

/** A report holds no model's answer, so none can become a label. */
export function labelByRule({ rule }: FlowReport): Label | undefined {
  // An unlisted name is a presumption, and not worth learning from.
  if (!rule || rule.basis === 'unlisted-name' || rule.application.service === BACKGROUND_SERVICE) return undefined;
  return { service: rule.application.service, application: isConclusive(rule) ? rule.application.id : null };
}
