// Most flows fill only the first rows of their matrix. The empty rows add the same amount to the first dense layer
// every time, so that amount can go into its bias, and the rows need be neither written nor multiplied.
import type { Tensor } from '@tensorflow/tfjs-core';
import type { Backend } from './backend.ts';
import type { Architecture } from './network.ts';

/** Whether the network convolves each row of the matrix on its own, and then goes on with a dense layer. */
export function readsRowsApart({ input, layers }: Architecture): boolean {
  const [first, second] = [layers.at(0), layers.at(1)];
  return input[0] === 1 && first?.kind === 'conv' && first.size[1] * first.stride === 1 && second?.kind === 'dense';
}

/** For such a network: weights that give on the first `height` rows what `weights` give on those rows and zeros. */
export function withoutPadding({ tf }: Backend, weights: Tensor[], side: number, height: number): Tensor[] {
  const [filter, filterBias, kernel, bias, ...rest] = weights;
  const emptyRow = filterBias.dataSync().map((value) => Math.max(0, value));
  const padding = new Float32Array((side - height) * emptyRow.length);
  for (let at = 0; at < padding.length; at += emptyRow.length) padding.set(emptyRow, at);
  const kept = height * emptyRow.length;
  const dense = tf.tidy(() => {
    const a = tf.tensor2d(padding, [1, padding.length]);
    // A copy, since Wasm does not take a reshaped tensor for a bias.
    const paddedBias = tf.tensor(tf.fused.matMul({ a, b: tf.slice(kernel, kept), bias }).dataSync());
    return [tf.slice(kernel, 0, kept), paddedBias];
  });
  return [filter, filterBias, ...dense, ...rest];
}
