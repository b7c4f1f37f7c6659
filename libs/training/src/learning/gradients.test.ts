import { type Architecture, elementCount, forward, loadBackend, weightShapes, weightTensors } from '@flowsieve/models';
import { expect, inject, it } from 'vitest';
import { Random } from '../random.ts';
import { crossEntropySlope } from './cross-entropy.ts';
import { gradients } from './gradients.ts';

const backend = await loadBackend(inject('backend'));
const { tf } = backend;

it.each([1, 2])('agree with finite differences at stride %i', (stride) => {
  const architecture: Architecture = {
    input: [8, 8, 2],
    layers: [
      { kind: 'conv', size: [3, 3], stride, filters: 3 },
      { kind: 'maxPool', size: [2, 2], stride: 1 },
      { kind: 'conv', size: [1, 2], stride: 1, filters: 2 },
      { kind: 'conv', size: [1, 1], stride: 1, filters: 3 },
      { kind: 'dense', units: 5 },
    ],
    outputs: 3,
  };
  const random = new Random(stride);
  const noise = (length: number) => Float32Array.from({ length }, () => random.between(-0.4, 0.6));
  const weights = noise(weightShapes(architecture).reduce((sum, shape) => sum + elementCount(shape), 0));
  const batch = tf.tensor4d(noise(2 * elementCount(architecture.input)), [2, ...architecture.input]);
  const targets = tf.tensor2d([1, 0, 0, 0, 0, 1], [2, 3]);
  const lossWith = (index: number, change: number) => {
    const tensors = weightTensors(backend, architecture, weights.with(index, weights[index] + change));
    const shares = tf
      .softmax(forward(backend, architecture.layers, tensors, batch)[architecture.layers.length + 1])
      .dataSync();
    return -(Math.log(shares[0]) + Math.log(shares[5])) / 2;
  };

  const computed = gradients(
    backend,
    architecture.layers,
    weightTensors(backend, architecture, weights),
    batch,
    (logits) => crossEntropySlope(backend, logits, targets),
  ).flatMap((part) => [...part.dataSync()]);
  expect(computed).toHaveLength(weights.length);
  expect(computed.filter((slope) => Math.abs(slope) > 0.02).length).toBeGreaterThan(weights.length / 4);
  for (const [index, slope] of computed.entries()) {
    expect(slope).toBeCloseTo((lossWith(index, 1e-3) - lossWith(index, -1e-3)) / 2e-3, 2);
  }
});
