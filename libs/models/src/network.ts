import type { Tensor, Tensor4D } from '@tensorflow/tfjs-core';
import type { Backend } from './backend.ts';

/** Height, width and channels. */
export type Shape = [number, number, number];

/** Convolutions and dense layers end in a ReLU. A last, linear layer with one output for each label is implied. */
export type Layer =
  | { kind: 'conv'; size: [number, number]; stride: number; filters: number }
  | { kind: 'maxPool'; size: [number, number]; stride: number }
  | { kind: 'dense'; units: number };

export interface Architecture {
  input: Shape;
  layers: Layer[];
  outputs: number;
}

/** The shape of each weight tensor, in order: a kernel and a bias for every layer that has them. */
export function weightShapes({ input, layers, outputs }: Architecture): number[][] {
  const shapes: number[][] = [];
  let [height, width, channels] = input;
  for (const layer of [...layers, { kind: 'dense', units: outputs } as const]) {
    if (layer.kind === 'dense') {
      shapes.push([height * width * channels, layer.units], [layer.units]);
      [height, width, channels] = [1, 1, layer.units];
      continue;
    }
    // A window larger than its input leaves nothing. Two negative sides would pass for a positive size.
    height = Math.max(0, Math.floor((height - layer.size[0]) / layer.stride) + 1);
    width = Math.max(0, Math.floor((width - layer.size[1]) / layer.stride) + 1);
    if (layer.kind === 'conv') {
      shapes.push([...layer.size, channels, layer.filters], [layer.filters]);
      channels = layer.filters;
    }
  }
  return shapes;
}

/** The width of the last hidden layer if it is dense, and otherwise 0. */
export function embeddingWidth(layers: readonly Layer[]): number {
  const last = layers.at(-1);
  return last?.kind === 'dense' ? last.units : 0;
}

export function elementCount(shape: readonly number[]): number {
  return shape.reduce((product, length) => product * length, 1);
}

/** Cuts a model's flat weights into its tensors. */
export function weightTensors({ tf }: Backend, architecture: Architecture, weights: Float32Array): Tensor[] {
  let at = 0;
  return weightShapes(architecture).map((shape) => tf.tensor(weights.slice(at, (at += elementCount(shape))), shape));
}

/** The batch, then the output of each layer, ending in the logits. Training and classifying both call this. */
export function forward({ tf }: Backend, layers: Layer[], weights: Tensor[], batch: Tensor4D): Tensor[] {
  let next = 0;
  const dense = (input: Tensor, activation: 'relu' | 'linear'): Tensor =>
    tf.fused.matMul({
      a: tf.reshape(input, [batch.shape[0], -1]),
      b: weights[next++],
      bias: weights[next++],
      activation,
    });
  const values: Tensor[] = [batch];
  for (const [index, layer] of layers.entries()) {
    const x = values[index] as Tensor4D;
    if (layer.kind === 'dense') {
      values.push(dense(x, 'relu'));
    } else if (layer.kind === 'maxPool') {
      values.push(tf.maxPool(x, layer.size, layer.stride, 'valid'));
    } else {
      const [filter, bias] = [weights[next++] as Tensor4D, weights[next++]];
      values.push(tf.fused.conv2d({ x, filter, bias, strides: layer.stride, pad: 'valid', activation: 'relu' }));
    }
  }
  values.push(dense(values[layers.length], 'linear'));
  return values;
}
