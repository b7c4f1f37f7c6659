import { RuleSet } from '@flowsieve/catalog';
import { namingFile } from '@flowsieve/errors';
import { reproductionPage } from '@flowsieve/html-report';
import { loadBackend } from '@flowsieve/models';
import { PUBLISHED, Random, readLabelledPackets, reproduce as runExperiments } from '@flowsieve/training';
import type { PaperParameters } from '@flowsieve/training/paper-parameters';
import { loadCatalog } from '../built-in.ts';
import { findCapturesWithLabels, showReading } from '../labelled-inputs.ts';
import type { CaptureOptions } from '../options.ts';
import { Progress } from '../progress.ts';
import type { ReportOptions } from '../report-option.ts';
import { print, printJson } from '../terminal.ts';
import { reproductionText } from '../views/reproduction.ts';
import { writeReport } from '../write-report.ts';

export interface ReproduceOptions extends Omit<CaptureOptions, 'home'>, PaperParameters, ReportOptions {
  format: 'table' | 'json';
  seed: number;
}

export async function reproduce(folder: string, options: ReproduceOptions): Promise<void> {
  const { epochs, batchSize, learningRate, filters, stride } = options;
  const catalog = await loadCatalog(options.catalog);
  const backend = await loadBackend(options.backend);
  const progress = new Progress();
  const captures = await findCapturesWithLabels(folder, catalog);
  const packets = await readLabelledPackets(captures, { rules: new RuleSet(catalog) }, showReading(progress));
  const parameters = { epochs, batchSize, learningRate, filters, stride };
  const result = await namingFile(folder, () =>
    runExperiments(backend, packets, parameters, new Random(options.seed), progress.update),
  ).finally(progress.clear);
  await (options.format === 'json' ? printJson({ ...result, paper: PUBLISHED }) : print(reproductionText(result)));
  if (options.report !== undefined) await writeReport(options.report, reproductionPage(result, folder));
}
