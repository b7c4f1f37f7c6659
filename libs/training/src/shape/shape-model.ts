import type { PacketWindow } from '@flowsieve/flows';
import {
  APPLICATION_SIDE,
  type Backend,
  Classifier,
  isUsable,
  LATEST_FORMAT,
  type Layer,
  type Model,
  SERVICE_SIDE,
  SHAPE_MATRICES,
} from '@flowsieve/models';
import type { Example } from '../data/examples.ts';
import { groupBy } from '../group-by.ts';
import { type Draw, labelledBatch } from '../learning/cross-entropy.ts';
import { type Batch, fit, type OnProgress } from '../learning/fit.ts';
import { adamW } from '../learning/optimisers.ts';
import type { Random } from '../random.ts';
import { augment } from './augment.ts';
import { balancedSampler } from './balanced-sampler.ts';
import { UNCALIBRATED } from './calibration.ts';
import { turnIntoOutlier } from './outliers.ts';
import { prototypesOf } from './prototypes.ts';
import { toTrace, toWindow } from './trace.ts';

export interface Recipe {
  format: Model['format'];
  side: number;
  layers: Layer[];
  /** 1 draws labels as often as they occur, and 0 draws all equally. */
  labelPower: number;
  prototypesPerLabel: number;
}

/** A convolution over each packet's row, then dense layers, for which a packet's place in the dialogue matters. */
function layersOf(filters: number, ...widths: number[]): Layer[] {
  return [
    { kind: 'conv', size: [1, 1], stride: 1, filters },
    ...widths.map((units): Layer => ({ kind: 'dense', units })),
  ];
}

export const SERVICE_RECIPE: Recipe = {
  format: LATEST_FORMAT,
  side: SERVICE_SIDE,
  layers: layersOf(32, 128, 128),
  labelPower: 0.5,
  prototypesPerLabel: 128,
};
export const APPLICATION_RECIPE: Recipe = {
  format: LATEST_FORMAT,
  side: APPLICATION_SIDE,
  layers: layersOf(12, 80, 48),
  labelPower: 0.5,
  prototypesPerLabel: 64,
};

export interface Lesson {
  recipe: Recipe;
  /** The examples of each label. */
  known: Map<string, Example[]>;
  /** Real flows that must come out as "none of these". */
  strangers: Example[];
  samples: number;
}

export const BATCH_SIZE = 256;
const PEAK_RATE = 0.01;
const WEIGHT_DECAY = 0.1;
const LABEL_SMOOTHING = 0.1;
const LATER_WINDOW_SHARE = 0.3;
const OUTLIER_SHARE = 0.2;
const STRANGER_SHARE = 0.3;

/** An uncalibrated model, whose last output is "none of these". */
export async function trainShapeModel(
  backend: Backend,
  lesson: Lesson,
  random: Random,
  onProgress: OnProgress,
): Promise<Model> {
  const { format, side, layers, prototypesPerLabel } = lesson.recipe;
  const labels = [...lesson.known.keys(), null];
  const plan = {
    representation: SHAPE_MATRICES[format],
    side,
    layers,
    outputs: labels.length,
    samples: lesson.samples,
    batchSize: BATCH_SIZE,
    optimiser: adamW(PEAK_RATE, WEIGHT_DECAY),
    drawBatch: lessonBatches(backend, lesson, OUTLIER_SHARE, random),
  };
  const model: Model = {
    format,
    side,
    layers,
    labels,
    weights: await fit(backend, plan, random, onProgress),
    prototypes: [],
    ...UNCALIBRATED,
  };
  const classifier = new Classifier(backend, 'shape', model);
  const prototypes = [...lesson.known.values()].map((examples) =>
    prototypesOf(backend, classifier, windowsOf(examples), prototypesPerLabel, random),
  );
  classifier.dispose();
  return { ...model, prototypes };
}

export function windowsOf(examples: readonly Example[]): PacketWindow[] {
  return examples.flatMap(({ report }) => report.windows.filter(isUsable));
}

/** The outputs are the lesson's labels in order, then "none of these". */
export function lessonBatches(
  backend: Backend,
  lesson: Lesson,
  outlierShare: number,
  random: Random,
): (size: number) => Batch<PacketWindow> {
  const draw = createDraw(lesson, outlierShare, random);
  return (length) => labelledBatch(backend, Array.from({ length }, draw), lesson.known.size + 1, LABEL_SMOOTHING);
}

function createDraw(
  { recipe, known, strangers }: Lesson,
  outlierShare: number,
  random: Random,
): () => Draw<PacketWindow> {
  const none = known.size;
  const targets = new Map(
    [...known.values()].flatMap((examples, target) => examples.map((example) => [example, target])),
  );
  const drawKnown = balancedSampler(known.values(), recipe.labelPower, random);
  const drawStranger = balancedSampler(
    groupBy(strangers, ({ application }) => application).values(),
    recipe.labelPower,
    random,
  );
  const windowOf = ({ report }: Example): PacketWindow => {
    const later = random.chance(LATER_WINDOW_SHARE) ? report.windows.slice(1).filter(isUsable) : [];
    return later.length > 0 ? random.pick(later) : report.windows[0];
  };
  return () => {
    const example = strangers.length > 0 && random.chance(STRANGER_SHARE) ? drawStranger() : drawKnown();
    const trace = toTrace(windowOf(example));
    let target = targets.get(example) ?? none;
    // Only an opening is regular enough for a disturbed one to be no longer of its kind.
    if (target !== none && trace.offset === 0 && random.chance(outlierShare)) {
      turnIntoOutlier(trace, toTrace(windowOf(drawKnown())), recipe.side, random);
      target = none;
    }
    augment(trace, recipe.side, random);
    return { sample: toWindow(trace), target };
  };
}
