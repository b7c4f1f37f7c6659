import type { PacketWindow } from '@flowsieve/flows';
import { type Backend, embeddingWidth, forward, type Model, SHAPE_MATRICES, weightTensors } from '@flowsieve/models';
import type { Tensor, Tensor2D, Tensor4D } from '@tensorflow/tfjs-core';
import { crossEntropySlope } from '../learning/cross-entropy.ts';
import { type Batch, fit, type OnProgress } from '../learning/fit.ts';
import { adamW, type Optimiser } from '../learning/optimisers.ts';
import type { Random } from '../random.ts';
import { augment } from '../shape/augment.ts';
import { turnIntoOutlier } from '../shape/outliers.ts';
import { BATCH_SIZE, type Lesson, lessonBatches } from '../shape/shape-model.ts';
import { toTrace, toWindow } from '../shape/trace.ts';
import { carryPrototypes } from './carry-prototypes.ts';
import type { Memory } from './memories.ts';

// Chosen by leaving households out of the training data.
const PEAK_RATE = 0.001;
/** A new output starts from nothing, so it learns as fast as a new network does. */
const NEW_OUTPUT_RATE = 0.02;
const MEMORY_SHARE = 0.7;
/** A softmax hides the small logits, which the confidence rests on, so the logits are held in place too. */
const LOGIT_WEIGHT = 0.15;
const UNVARIED_SHARE = 0.3;
/** Of the memories, and of the real flows. A few real flows cannot outweigh many look-alikes that are "none of these". */
const OUTLIER_SHARE = 0.15;
const REAL_OUTLIER_SHARE = 0.05;
/** Below the logits that a model gives to wrong labels. */
const NEW_OUTPUT_BIAS = -2;

/**
 * Teaches `old` the lesson, while it must go on answering as before on its `memories`. Real flows have the lesson's
 * labels only: the old model's answers are targets for made-up windows, and for nothing else.
 */
export async function adaptModel(
  backend: Backend,
  old: Model,
  memories: readonly Memory[],
  lesson: Lesson,
  random: Random,
  onProgress: OnProgress,
): Promise<Model> {
  const { tf } = backend;
  const { side, layers } = old;
  const representation = SHAPE_MATRICES[old.format];
  const labels = [...lesson.known.keys(), null];
  const start = withOutputs(old, labels);
  const shape = { layers, outputs: labels.length };
  const teacher = weightTensors(backend, { ...shape, input: representation.inputShape(side) }, start);
  const holdInPlace = (logits: Tensor, batch: Tensor4D): Tensor => {
    const [before] = forward(backend, layers, teacher, batch).slice(-1);
    const drift = tf.mul(tf.sub(logits, before), LOGIT_WEIGHT / batch.shape[0]);
    return tf.add(crossEntropySlope(backend, logits, tf.softmax(before)), drift);
  };
  const drawReal = lessonBatches(backend, lesson, REAL_OUTLIER_SHARE, random);
  const drawBatch = (size: number): Batch<PacketWindow> => {
    const length = Math.round(size * MEMORY_SHARE);
    const real = drawReal(size - length);
    return {
      samples: [...real.samples, ...Array.from({ length }, () => drawMemory(memories, side, random))],
      loss(logits, batch) {
        const [ofReal, ofMemories] = tf.split<Tensor2D>(logits, [size - length, length]);
        return tf.concat([real.loss(ofReal, batch), holdInPlace(ofMemories, tf.slice(batch, size - length))]);
      },
    };
  };
  const plan = {
    ...shape,
    representation,
    side,
    start,
    samples: lesson.samples,
    batchSize: BATCH_SIZE,
    optimiser: hasteningNewOutputs(old, labels),
    drawBatch,
  };
  const weights = await fit(backend, plan, random, onProgress).finally(() => {
    tf.dispose(teacher);
  });
  const model = { ...old, labels, weights, prototypes: [] };
  return { ...model, prototypes: carryPrototypes(backend, old, model, memories, lesson, random) };
}

function drawMemory(memories: readonly Memory[], rows: number, random: Random): PacketWindow {
  const { window } = random.pick(memories);
  if (random.chance(UNVARIED_SHARE)) return window;
  const trace = toTrace(window);
  if (trace.offset === 0 && random.chance(OUTLIER_SHARE))
    turnIntoOutlier(trace, toTrace(random.pick(memories).window), rows, random);
  augment(trace, rows, random);
  return toWindow(trace);
}

function hasteningNewOutputs(old: Model, labels: Model['labels']): Optimiser {
  const step = adamW(PEAK_RATE, 0);
  const headLength = (embeddingWidth(old.layers) + 1) * labels.length;
  const isNew = labels.map((label) => !old.labels.includes(label));
  return (weights, gradient, progress) => {
    const head = weights.subarray(-headLength);
    const before = head.slice();
    step(weights, gradient, progress);
    before.forEach((value, at) => {
      if (isNew[at % labels.length]) head[at] = value + ((head[at] - value) * NEW_OUTPUT_RATE) / PEAK_RATE;
    });
  };
}

/** The weights of the same network with these outputs. A new one starts out silent. */
function withOutputs(model: Model, labels: Model['labels']): Float32Array {
  // The bias follows the kernel, as one more row.
  const rows = embeddingWidth(model.layers) + 1;
  const head = model.weights.length - rows * model.labels.length;
  const weights = new Float32Array(head + rows * labels.length);
  weights.set(model.weights.subarray(0, head));
  weights.fill(NEW_OUTPUT_BIAS, -labels.length);
  model.labels.forEach((label, before) => {
    const output = labels.indexOf(label);
    for (let row = 0; row < rows; row++)
      weights[head + row * labels.length + output] = model.weights[head + row * model.labels.length + before];
  });
  return weights;
}
