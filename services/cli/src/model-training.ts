import { access, constants, mkdir } from 'node:fs/promises';
import type { Catalog } from '@flowsieve/catalog';
import { namingFile } from '@flowsieve/errors';
import { type Backend, type ModelSet, writeModelSet } from '@flowsieve/models';
import {
  compare,
  evaluateWithoutRules,
  type Example,
  holdOutLatest,
  isLearnable,
  Random,
  ShapeTraining,
} from '@flowsieve/training';
import type { Progress } from './progress.ts';
import { note, print } from './terminal.ts';
import { heldOutText, modelSetText } from './views/training.ts';

/** More add little, and would fill memory. */
export const MAX_FLOWS_PER_APPLICATION = 20_000;

export interface TrainingJob {
  backend: Backend;
  catalog: Catalog;
  progress: Progress;
  options: { seed: number; samples?: number };
}

export interface Trained {
  models: ModelSet;
  figures: string;
  warning?: string;
}

/** Checks the folder before the training, and then writes and shows what it gave. */
export async function trainInto(out: string, job: TrainingJob, train: () => Promise<Trained>): Promise<void> {
  await namingFile(out, async () => {
    await mkdir(out, { recursive: true });
    await access(out, constants.W_OK);
  });
  const { models, figures, warning } = await train().finally(job.progress.clear);
  await writeModelSet(out, models);
  note(`trained on the ${job.backend.name} backend (${job.backend.device}), and wrote ${out}`);
  await print(modelSetText(models) + figures);
  if (warning) note(`warning: ${warning}`);
}

/** Starts from `old`, or else from random weights. */
export async function trainOnShapes(
  { backend, catalog, progress, options }: TrainingJob,
  examples: Example[],
  old: ModelSet | undefined,
): Promise<Trained> {
  const split = holdOutLatest(examples.filter(isLearnable));
  const training = new ShapeTraining(backend, split, { old, samples: options.samples }, new Random(options.seed));
  const pass = (index: number, name: string) => (fraction: number, step: string) => {
    progress.update((index + fraction) / 2, `${name}: ${step}`);
  };
  const trial = await training.trial(pass(0, 'trial'));
  const models = await training.final(trial, pass(1, 'final'));
  const after = evaluateWithoutRules(backend, trial, catalog, split.latest);
  const before = old && evaluateWithoutRules(backend, old, catalog, split.latest);
  const objection = before && compare(before, after).objection;
  return {
    models,
    figures: heldOutText(after, before),
    warning: objection ? `the new set has not shown that it is better: ${objection}` : undefined,
  };
}
