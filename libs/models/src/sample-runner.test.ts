import { fileURLToPath } from 'node:url';
import { packPacket } from '@flowsieve/flows';
import { expect, it } from 'vitest';
import { loadBackend } from './backend.ts';
import { SHAPE_MATRICES } from './matrices/shape-matrix.ts';
import { readModelSet } from './model-files.ts';
import { architectureOf } from './model-set.ts';
import { forward, weightTensors } from './network.ts';
import { SampleRunner } from './sample-runner.ts';

const backend = await loadBackend('wasm');
const models = await readModelSet(fileURLToPath(new URL('../../../models/default', import.meta.url)));
const windows = Array.from({ length: 39 }, (_, index) => ({
  isUdp: index % 2 === 0,
  atOpening: true,
  offset: 0,
  packets: Array.from({ length: 1 + ((index * 7) % 39) }, (_, row) =>
    packPacket(37 * row + 1, row % 3 === 1, row ** 3),
  ),
}));

it.each([models.service, ...[...models.applications.values()].slice(0, 1)])(
  'gives the logits of the whole matrix of side $side, whatever else is in the batch',
  (model) => {
    const { tf } = backend;
    const { side } = model;
    const matrices = new Float32Array(windows.length * side ** 2);
    for (const [index, window] of windows.entries())
      SHAPE_MATRICES[model.format].write(window, side, matrices, index * side ** 2);
    const whole = tf.tidy(() => {
      const weights = weightTensors(backend, architectureOf('shape', model), model.weights);
      return forward(backend, model.layers, weights, tf.tensor4d(matrices, [windows.length, 1, side, side]))[
        model.layers.length + 1
      ].dataSync();
    });

    const tensorsBefore = tf.engine().memory().numTensors;
    const runner = new SampleRunner(backend, 'shape', model);
    const { logits } = runner.run(windows);
    expect(Math.max(...logits.map((logit, index) => Math.abs(logit - whole[index])))).toBeLessThan(1e-3);
    expect(windows.flatMap((window) => [...runner.run([window]).logits])).toEqual([...logits]);
    runner.dispose();
    expect(tf.engine().memory().numTensors).toBe(tensorsBefore);
  },
);
