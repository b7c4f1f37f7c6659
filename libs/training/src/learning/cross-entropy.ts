import type { Backend } from '@flowsieve/models';
import type { Tensor } from '@tensorflow/tfjs-core';
import type { Batch } from './fit.ts';

export interface Draw<Sample> {
  sample: Sample;
  /** The index of the right output. */
  target: number;
}

/** Of the mean over the rows. Each row of `targets` adds up to one. */
export function crossEntropySlope({ tf }: Backend, logits: Tensor, targets: Tensor): Tensor {
  return tf.div(tf.sub(tf.softmax(logits), targets), logits.shape[0]);
}

/** `smoothing` is the share of each target that is spread over all outputs. */
export function labelledBatch<Sample>(
  backend: Backend,
  draws: readonly Draw<Sample>[],
  outputs: number,
  smoothing: number,
): Batch<Sample> {
  const targets = new Float32Array(draws.length * outputs).fill(smoothing / outputs);
  draws.forEach(({ target }, row) => (targets[row * outputs + target] += 1 - smoothing));
  return {
    samples: draws.map(({ sample }) => sample),
    loss: (logits) => crossEntropySlope(backend, logits, backend.tf.tensor2d(targets, [draws.length, outputs])),
  };
}
