import type { PacketWindow } from '@flowsieve/flows';
import { type Backend, type Classifier, copyUnit, embeddingWidth } from '@flowsieve/models';
import type { Tensor } from '@tensorflow/tfjs-core';
import type { Random } from '../random.ts';

const ROUNDS = 5;
/** More would hardly move a prototype, and a large label's would fill memory. */
const WINDOWS_PER_PROTOTYPE = 100;

/** Prototypes of the embeddings that a model gives these windows. */
export function prototypesOf(
  backend: Backend,
  classifier: Classifier,
  windows: PacketWindow[],
  count: number,
  random: Random,
): Float32Array {
  const most = WINDOWS_PER_PROTOTYPE * count;
  const { embeddings } = classifier.run(windows.length > most ? random.shuffled(windows).slice(0, most) : windows);
  return findPrototypes(backend, embeddings, embeddingWidth(classifier.model.layers), count, random);
}

/** At most `count` unit vectors that cover the rows of `embeddings`, by spherical k-means. */
export function findPrototypes(
  backend: Backend,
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
    const nearest = nearestRows(backend, units, centres, width);
    // A trace of the old centre keeps one without members in place.
    const sums = centres.map((value) => value * 1e-3);
    nearest.forEach((centre, row) => {
      for (let column = 0; column < width; column++) sums[centre * width + column] += units[row * width + column];
    });
    centres = toUnits(sums, width);
  }
  return centres;
}

export function toUnits(vectors: Float32Array, width: number): Float32Array<ArrayBuffer> {
  const units = new Float32Array(vectors.length);
  for (let at = 0; at < vectors.length; at += width) copyUnit(vectors, at, units, at, width);
  return units;
}

/** For each row of `units`, the index of the nearest row of `others`. */
export function nearestRows({ tf }: Backend, units: Float32Array, others: Float32Array, width: number): Int32Array {
  const result = new Int32Array(units.length / width);
  const matrixOf = (rows: Float32Array): Tensor => tf.tensor2d(rows, [rows.length / width, width]);
  if (result.length > 0)
    tf.tidy(() => {
      result.set(tf.argMax(tf.matMul(matrixOf(units), tf.transpose(matrixOf(others))), 1).dataSync());
    });
  return result;
}

export function rowsOf(vectors: Float32Array, width: number): Float32Array[] {
  return Array.from({ length: vectors.length / width }, (_, row) => vectors.subarray(row * width, (row + 1) * width));
}

/** Over the length of `b`. Of unit vectors, it is their cosine. */
export function dot(a: Float32Array, b: Float32Array): number {
  let sum = 0;
  for (let index = 0; index < b.length; index++) sum += a[index] * b[index];
  return sum;
}
