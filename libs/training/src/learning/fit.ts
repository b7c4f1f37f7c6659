import { setImmediate } from 'node:timers/promises';
import { FlowsieveError } from '@flowsieve/errors';
import {
  type Architecture,
  type Backend,
  elementCount,
  type Layer,
  type Representation,
  weightShapes,
  weightTensors,
} from '@flowsieve/models';
import type { Random } from '../random.ts';
import { gradients, type Loss } from './gradients.ts';
import type { Optimiser } from './optimisers.ts';

export interface Batch<Sample> {
  samples: Sample[];
  loss: Loss;
}

export interface FitPlan<Sample> {
  representation: Representation<Sample>;
  side: number;
  layers: Layer[];
  outputs: number;
  /** The weights to start from, in place of random ones. */
  start?: Float32Array;
  samples: number;
  batchSize: number;
  optimiser: Optimiser;
  drawBatch: (size: number) => Batch<Sample>;
}

/** Told how far one piece of work has come, from 0 to 1. */
export type OnProgress = (fraction: number) => void;
/** The same, for work of several steps. `step` is for people. */
export type OnStepProgress = (fraction: number, step: string) => void;

/** Trains a network by mini-batches, and returns its flat weights. */
export async function fit<Sample>(
  backend: Backend,
  plan: FitPlan<Sample>,
  random: Random,
  onProgress: OnProgress,
): Promise<Float32Array> {
  const { tf } = backend;
  const { representation, side, layers, outputs, batchSize } = plan;
  const architecture: Architecture = { input: representation.inputShape(side), layers, outputs };
  const weights = plan.start?.slice() ?? initialWeights(architecture, random);
  const gradient = new Float32Array(weights.length);
  const matrices = new Float32Array(batchSize * side * side);
  const steps = Math.ceil(plan.samples / batchSize);

  for (let step = 0; step < steps; step++) {
    const { samples, loss } = plan.drawBatch(batchSize);
    samples.forEach((sample, index) => {
      representation.write(sample, side, matrices, index * side * side);
    });
    tf.tidy(() => {
      const batch = tf.tensor4d(matrices, [batchSize, ...architecture.input]);
      const tensors = weightTensors(backend, architecture, weights);
      let at = 0;
      for (const part of gradients(backend, layers, tensors, batch, loss)) {
        gradient.set(part.dataSync(), at);
        at += part.size;
      }
    });
    plan.optimiser(weights, gradient, (step + 0.5) / steps);
    onProgress((step + 1) / steps);
    // Lets signals and progress through.
    await setImmediate();
  }
  if (!weights.every(Number.isFinite))
    throw new FlowsieveError('bad-usage', 'training diverged: lower the learning rate');
  return weights;
}

/** Glorot's uniform kernels, and zero biases. */
function initialWeights(architecture: Architecture, random: Random): Float32Array {
  const values = weightShapes(architecture).flatMap((shape) => {
    if (shape.length === 1) return new Array<number>(shape[0]).fill(0);
    const [inputs, outputs] = shape.slice(-2);
    const bound = Math.sqrt(6 / (elementCount(shape.slice(0, -2)) * (inputs + outputs)));
    return Array.from({ length: elementCount(shape) }, () => random.between(-bound, bound));
  });
  return Float32Array.from(values);
}
