import { access, constants, mkdir } from 'node:fs/promises';
import { type Catalog, RuleSet } from '@flowsieve/catalog';
import { FlowsieveError, namingFile } from '@flowsieve/errors';
import { CaptureFlows } from '@flowsieve/flows';
import { type Backend, loadBackend, type ModelSet, type RepresentationName, writeModelSet } from '@flowsieve/models';
import {
  evaluate,
  findLabelledCaptures,
  type LabelledCapture,
  Random,
  readExamples,
  readLabelledPackets,
  TRAINING_TRACKER_OPTIONS,
  trainPaperModelSet,
  trainShapeModelSet,
} from '@flowsieve/training';
import { PAPER_DEFAULTS, type PaperParameters } from '@flowsieve/training/paper-parameters';
import type { Command } from 'commander';
import { loadCatalog } from '../built-in.ts';
import { showReading } from '../labelled-inputs.ts';
import type { CaptureOptions } from '../options.ts';
import { Progress } from '../progress.ts';
import { note, print } from '../terminal.ts';
import { heldOutText, modelSetText } from '../views/training.ts';

export interface TrainOptions extends CaptureOptions, PaperParameters {
  out: string;
  representation: RepresentationName;
  samples?: number;
  seed: number;
}

/** More add little, and would fill memory. */
const MAX_FLOWS_PER_APPLICATION = 20_000;

interface Job {
  options: TrainOptions;
  catalog: Catalog;
  captures: LabelledCapture[];
  backend: Backend;
  progress: Progress;
}

interface Trained {
  models: ModelSet;
  figures: string;
}

export async function train(paths: string[], options: TrainOptions, command: Command): Promise<void> {
  refuseIdleOptions(options, command);
  const catalog = await loadCatalog(options.catalog);
  const captures = await findLabelledCaptures(paths, catalog);
  const backend = await loadBackend(options.backend);
  // Better to fail now than after the training.
  await namingFile(options.out, async () => {
    await mkdir(options.out, { recursive: true });
    await access(options.out, constants.W_OK);
  });
  const job = { options, catalog, captures, backend, progress: new Progress() };
  const { models, figures } = await (
    options.representation === 'bytes' ? trainOnBytes(job) : trainOnShapes(job)
  ).finally(job.progress.clear);
  await writeModelSet(options.out, models);
  note(`trained on the ${backend.name} backend (${backend.device}), and wrote ${options.out}`);
  await print(modelSetText(models) + figures);
}

function refuseIdleOptions({ representation }: TrainOptions, command: Command): void {
  const idle = representation === 'bytes' ? ['samples'] : Object.keys(PAPER_DEFAULTS);
  const given = command.options.find(
    (option) => idle.includes(option.attributeName()) && command.getOptionValueSource(option.attributeName()) === 'cli',
  );
  if (given)
    throw new FlowsieveError('bad-usage', `--${given.name()} does not apply to --representation ${representation}`);
}

async function trainOnShapes({ options, catalog, captures, backend, progress }: Job): Promise<Trained> {
  const reader = new CaptureFlows({
    ...TRAINING_TRACKER_OPTIONS,
    rules: new RuleSet(catalog),
    homeNetworks: options.home,
  });
  const { examples } = await readExamples(captures, reader, showReading(progress), MAX_FLOWS_PER_APPLICATION);
  const { models, heldOut } = await trainShapeModelSet(
    backend,
    examples,
    options.samples,
    new Random(options.seed),
    progress.update,
  );
  const withoutRules = heldOut.examples.map((example) => ({
    ...example,
    report: { ...example.report, rule: undefined },
  }));
  return {
    models,
    figures: heldOutText(evaluate(backend, heldOut.models, catalog, { examples: withoutRules, unmatched: [] })),
  };
}

async function trainOnBytes({ options, catalog, captures, backend, progress }: Job): Promise<Trained> {
  const packets = await readLabelledPackets(captures, new RuleSet(catalog), showReading(progress));
  return {
    models: await trainPaperModelSet(backend, packets, options, new Random(options.seed), progress.update),
    figures: '',
  };
}
