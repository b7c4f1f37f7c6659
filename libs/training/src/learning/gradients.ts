import { type Backend, forward, type Layer } from '@flowsieve/models';
import type { Tensor, Tensor2D, Tensor4D } from '@tensorflow/tfjs-core';

/** A loss, given as its slope at each of the network's outputs. */
export type Loss = (outputs: Tensor2D, batch: Tensor4D) => Tensor;

/**
 * The gradient of the loss for each weight tensor.
 *
 * TensorFlow.js's own gradients use transposed matrix products, which on Wasm fall back to scalar loops, and a filter
 * kernel that Wasm lacks. These use only what both backends run fast.
 */
export function gradients(backend: Backend, layers: Layer[], weights: Tensor[], batch: Tensor4D, loss: Loss): Tensor[] {
  const { tf } = backend;
  const values = forward(backend, layers, weights, batch);
  const result: Tensor[] = [];
  let slope = loss(values[layers.length + 1] as Tensor2D, batch);
  for (let index = layers.length, next = weights.length; index >= 0; index--) {
    const layer = layers.at(index);
    const [input, output] = [values[index] as Tensor4D, values[index + 1]];
    slope = tf.reshape(slope, output.shape);
    if (layer?.kind === 'maxPool') {
      const attributes = { filterSize: layer.size, strides: layer.stride, pad: 'valid' };
      slope = tf.engine().runKernel<Tensor>(tf.MaxPoolGrad, { dy: slope, input, output }, attributes);
      continue;
    }
    // Through the ReLU.
    if (layer) slope = tf.mul(slope, tf.step(output));
    const kernel = weights[(next -= 2)];
    const rows: Tensor2D = tf.reshape(slope, [-1, output.shape[output.rank - 1]]);
    if (layer?.kind === 'conv' && layer.size[0] * layer.size[1] * layer.stride > 1) {
      const biasGradient = tf.matMul(tf.ones([1, rows.shape[0]]), rows);
      result.unshift(filterGradient(backend, input, slope as Tensor4D, layer.size, layer.stride), biasGradient);
      if (index > 0)
        slope = tf.conv2dTranspose(slope as Tensor4D, kernel as Tensor4D, input.shape, layer.stride, 'valid');
    } else {
      // A convolution of one cell is a dense layer over all cells.
      const matrix = tf.reshape(kernel, [-1, rows.shape[1]]);
      result.unshift(...denseGradients(backend, tf.reshape(input, [rows.shape[0], -1]), rows));
      if (index > 0) slope = tf.matMul(rows, tf.transpose(matrix));
    }
  }
  return result;
}

/** The kernel's and the bias's, in one product: Wasm repacks the second factor for each. */
function denseGradients({ tf }: Backend, inputs: Tensor2D, slopes: Tensor2D): Tensor[] {
  const [count, width] = inputs.shape;
  return tf.split(tf.matMul(tf.concat([tf.transpose(inputs), tf.ones([1, count])]), slopes), [width, 1]);
}

/** A convolution of the input with the slope, in which the batch takes the place of the channels. */
function filterGradient(
  { tf }: Backend,
  input: Tensor4D,
  slope: Tensor4D,
  size: [number, number],
  stride: number,
): Tensor {
  const swapped = tf.conv2d(
    tf.transpose(input, [3, 1, 2, 0]),
    tf.transpose(slope, [1, 2, 0, 3]),
    1,
    'valid',
    'NHWC',
    stride,
  );
  return tf.transpose(tf.slice(swapped, [0, 0, 0, 0], [-1, ...size, -1]), [1, 2, 0, 3]);
}
