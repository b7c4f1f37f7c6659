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
import { gradients } from './gradients.ts';
import type { Optimiser } from './optimisers.ts';

export interface Draw<Sample> {
  sample: Sample;
  /** The index of the right output. */
  target: number;
}

export interface FitPlan<Sample> {
  representation: Representation<Sample>;
  side: number;
  layers: Layer[];
  outputs: number;
  samples: number;
  batchSize: number;
  labelSmoothing: number;
  optimiser: Optimiser;
  draw: () => Draw<Sample>;
}

/** Told how far one piece of work has come, from 0 to 1. */
export type OnProgress = (fraction: number) => void;
/** The same, for work of several steps. `step` is for people. */
export type OnStepProgress = (fraction: number, step: string) => void;

/** Trains a network from random weights by mini-batches, and returns its flat weights. */
export async function fit<Sample>(
  backend: Backend,
  plan: FitPlan<Sample>,
  random: Random,
  onProgress: OnProgress,
): Promise<Float32Array> {
  const { tf } = backend;
  const { representation, side, layers, outputs, batchSize, labelSmoothing } = plan;
  const architecture: Architecture = { input: representation.inputShape(side), layers, outputs };
  const weights = initialWeights(architecture, random);
  const gradient = new Float32Array(weights.length);
  const matrices = new Float32Array(batchSize * side * side);
  const targets = new Float32Array(batchSize * outputs);
  const steps = Math.ceil(plan.samples / batchSize);

  for (let step = 0; step < steps; step++) {
    targets.fill(labelSmoothing / outputs);
    for (let index = 0; index < batchSize; index++) {
      const { sample, target } = plan.draw();
      representation.write(sample, side, matrices, index * side * side);
      targets[index * outputs + target] += 1 - labelSmoothing;
    }
    tf.tidy(() => {
      const batch = tf.tensor4d(matrices, [batchSize, ...architecture.input]);
      const tensors = weightTensors(backend, architecture, weights);
      let at = 0;
      for (const part of gradients(backend, layers, tensors, batch, tf.tensor2d(targets, [batchSize, outputs]))) {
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
