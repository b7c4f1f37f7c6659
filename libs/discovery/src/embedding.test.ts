import { loadBackend } from '@flowsieve/models';
import { dot, Random, rowsOf, toUnits } from '@flowsieve/training';
import { expect, it } from 'vitest';
import { contrastiveSlope } from './embedding.ts';

const [COUNT, WIDTH, TEMPERATURE, STEP] = [6, 3, 0.5, 0.01];

function loss(outputs: Float32Array): number {
  const units = rowsOf(toUnits(outputs, WIDTH), WIDTH);
  return units.reduce((sum, unit, row) => {
    const odds = units.map((other, column) => (column === row ? 0 : Math.exp(dot(unit, other) / TEMPERATURE)));
    return sum - Math.log(odds[row ^ 1] / odds.reduce((a, b) => a + b)) / COUNT;
  }, 0);
}

it('has the slope that finite differences give', async () => {
  const backend = await loadBackend('wasm');
  const random = new Random(1);
  const outputs = Float32Array.from({ length: COUNT * WIDTH }, () => random.between(-2, 2));
  const slope = contrastiveSlope(backend, backend.tf.tensor2d(outputs, [COUNT, WIDTH]), TEMPERATURE).dataSync();
  outputs.forEach((value, at) => {
    const rise = loss(outputs.with(at, value + STEP)) - loss(outputs.with(at, value - STEP));
    expect(slope[at]).toBeCloseTo(rise / (2 * STEP), 3);
  });
});
