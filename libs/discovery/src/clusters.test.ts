import { loadBackend } from '@flowsieve/models';
import { Random, toUnits } from '@flowsieve/training';
import { expect, it } from 'vitest';
import { findClusters } from './clusters.ts';

const WIDTH = 8;

it.each([
  [30, 0.2],
  [3000, 0.2],
  [3000, 0],
])('finds three clouds among %d vectors with noise %d', async (count, noise) => {
  const random = new Random(1);
  const values = Float32Array.from(
    { length: count * WIDTH },
    (_, at) => Number(at % WIDTH === Math.floor(at / WIDTH) % 3) + random.between(-noise, noise),
  );
  const clusters = findClusters(await loadBackend('wasm'), toUnits(values, WIDTH), WIDTH, random);
  expect(clusters.map((rows) => [rows.length, new Set(rows.map((row) => row % 3)).size])).toEqual(
    new Array(3).fill([count / 3, 1]),
  );
});
