import { FlowsieveError } from '@flowsieve/errors';
import { CaptureFlows } from '@flowsieve/flows';
import { evaluationPage } from '@flowsieve/html-report';
import { evaluate as score, readExamples } from '@flowsieve/training';
import { findCapturesWithLabels, showReading } from '../labelled-inputs.ts';
import { loadLabelling } from '../labelling.ts';
import type { LabellingOptions } from '../options.ts';
import { Progress } from '../progress.ts';
import type { ReportOptions } from '../report-option.ts';
import { print, printJson } from '../terminal.ts';
import { evaluationText } from '../views/evaluation.ts';
import { writeReport } from '../write-report.ts';

export interface EvaluateOptions extends LabellingOptions, ReportOptions {
  format: 'table' | 'json';
}

export async function evaluate(folder: string, options: EvaluateOptions): Promise<void> {
  const { catalog, models, backend, trackerOptions } = await loadLabelling(options);
  const captures = await findCapturesWithLabels(folder, catalog);
  const examples = await readExamples(captures, new CaptureFlows(trackerOptions), showReading(new Progress()));
  if (examples.examples.length === 0) throw new FlowsieveError('bad-input', `${folder}: no flow has a label`);
  const evaluation = score(backend, models, catalog, examples);
  await (options.format === 'json' ? printJson(evaluation) : print(evaluationText(evaluation)));
  if (options.report !== undefined) await writeReport(options.report, evaluationPage(evaluation, folder));
}
