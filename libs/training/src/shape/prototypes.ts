import { type Backend, copyUnit } from '@flowsieve/models';
import type { Random } from '../random.ts';

const ROUNDS = 5;

/** At most `count` unit vectors that cover the rows of `embeddings`, by spherical k-means. */
export function findPrototypes(
  { tf }: Backend,
  embeddings: Float32Array,
  width: number,
  count: number,
  random: Random,
): Float32Array {
  const rows = embeddings.length / width;
  const units = toUnits(embeddings, width);
  if (rows <= count) return units;
  const starts = random.shuffled([...Array(rows).keys()]).slice(0, count);
  let centres = Float32Array.from(starts.flatMap((row) => [...units.subarray(row * width, (row + 1) * width)]));
  for (let round = 0; round < ROUNDS; round++) {
    const choices = tf.tidy(() => {
      const cosines = tf.matMul(tf.tensor2d(units, [rows, width]), tf.transpose(tf.tensor2d(centres, [count, width])));
      return tf.argMax(cosines, 1);
    });
    const nearest = choices.dataSync();
    choices.dispose();
    // A trace of the old centre keeps one without members in place.
    const sums = centres.map((value) => value * 1e-3);
    for (const [at, value] of units.entries()) sums[nearest[Math.floor(at / width)] * width + (at % width)] += value;
    centres = toUnits(sums, width);
  }
  return centres;
}

function toUnits(vectors: Float32Array, width: number): Float32Array<ArrayBuffer> {
  const units = new Float32Array(vectors.length);
  for (let at = 0; at < vectors.length; at += width) copyUnit(vectors, at, units, at, width);
  return units;
}
