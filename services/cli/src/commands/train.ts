import { RuleSet } from '@flowsieve/catalog';
import { CaptureFlows } from '@flowsieve/flows';
import { loadBackend, type RepresentationName } from '@flowsieve/models';
import {
  findLabelledCaptures,
  type LabelledCapture,
  Random,
  readExamples,
  readLabelledPackets,
  TRAINING_TRACKER_OPTIONS,
  trainPaperModelSet,
} from '@flowsieve/training';
import { PAPER_DEFAULTS, type PaperParameters } from '@flowsieve/training/paper-parameters';
import type { Command } from 'commander';
import { loadCatalog, loadModels } from '../built-in.ts';
import { showReading } from '../labelled-inputs.ts';
import { MAX_FLOWS_PER_APPLICATION, trainInto, trainOnShapes } from '../model-training.ts';
import type { CaptureOptions } from '../options.ts';
import { Progress } from '../progress.ts';
import { refuseOptions } from '../refuse-options.ts';

export interface TrainOptions extends CaptureOptions, PaperParameters {
  out: string;
  models?: string;
  start?: 'models' | 'scratch';
  representation: RepresentationName;
  samples?: number;
  seed: number;
}

export async function train(paths: string[], options: TrainOptions, command: Command): Promise<void> {
  const isBytes = options.representation === 'bytes';
  const idle = isBytes ? ['samples', 'models', 'start'] : Object.keys(PAPER_DEFAULTS);
  refuseOptions(command, idle, `--representation ${options.representation}`);
  if (options.start === 'scratch') refuseOptions(command, ['models'], '--start scratch');
  const catalog = await loadCatalog(options.catalog);
  const captures = await findLabelledCaptures(paths, catalog);
  const isRuled = ({ labelling }: LabelledCapture): boolean => labelling.kind === 'rules';
  // A packet's bytes do not depend on which side is home. Only the rules do.
  if (isBytes && !captures.some(isRuled)) refuseOptions(command, ['home'], 'labelled captures as bytes');
  const start = options.start ?? (options.models !== undefined || captures.every(isRuled) ? 'models' : 'scratch');
  const old = start === 'models' && !isBytes ? await loadModels(options.models) : undefined;
  const backend = await loadBackend(options.backend);
  const progress = new Progress();
  const job = { backend, catalog, progress, options };
  const tracking = { rules: new RuleSet(catalog), homeNetworks: options.home };
  await trainInto(options.out, job, async () => {
    if (isBytes) {
      const packets = await readLabelledPackets(captures, tracking, showReading(progress));
      const models = await trainPaperModelSet(backend, packets, options, new Random(options.seed), progress.update);
      return { models, figures: '' };
    }
    const reader = new CaptureFlows({ ...TRAINING_TRACKER_OPTIONS, ...tracking });
    const { examples } = await readExamples(captures, reader, showReading(progress), MAX_FLOWS_PER_APPLICATION);
    return trainOnShapes(job, examples, old);
  });
}
