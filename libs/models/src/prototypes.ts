import type { Tensor } from '@tensorflow/tfjs-core';
import type { Backend } from './backend.ts';
import type { Model } from './model-set.ts';
import { embeddingWidth } from './network.ts';

/** Measures how near an embedding lies to those of a label's training flows. */
export class Prototypes {
  private readonly backend: Backend;
  private readonly width: number;
  /** For each output, with a column for each of its prototypes. */
  private readonly columns: (Tensor | undefined)[];

  constructor(backend: Backend, { layers, prototypes }: Model) {
    const { tf } = backend;
    const width = embeddingWidth(layers);
    this.backend = backend;
    this.width = width;
    this.columns = prototypes.map((own) =>
      own.length === 0 ? undefined : tf.tidy(() => tf.transpose(tf.tensor2d(own, [own.length / width, width]))),
    );
  }

  /** For each `index`, the cosine between row `rows[index]` and the nearest prototype of `outputs[index]`. */
  similarities(embeddings: Float32Array, rows: Int32Array, outputs: Int32Array): Float32Array {
    const { width } = this;
    const { tf } = this.backend;
    const result = new Float32Array(rows.length);
    for (const [output, columns] of this.columns.entries()) {
      const indices = indicesOf(outputs, output);
      if (!columns || indices.length === 0) continue;
      const units = new Float32Array(indices.length * width);
      indices.forEach((index, row) => {
        copyUnit(embeddings, rows[index] * width, units, row * width, width);
      });
      tf.tidy(() => {
        const nearest = tf.max(tf.matMul(tf.tensor2d(units, [indices.length, width]), columns), 1).dataSync();
        indices.forEach((index, row) => (result[index] = nearest[row]));
      });
    }
    return result;
  }

  dispose(): void {
    for (const columns of this.columns) columns?.dispose();
  }
}

function indicesOf(values: Int32Array, wanted: number): number[] {
  const indices: number[] = [];
  for (let index = 0; index < values.length; index++) if (values[index] === wanted) indices.push(index);
  return indices;
}

/** Copies a vector, scaled to length one. */
export function copyUnit(from: Float32Array, fromAt: number, to: Float32Array, toAt: number, width: number): void {
  let squares = 1e-12;
  for (let index = 0; index < width; index++) squares += from[fromAt + index] * from[fromAt + index];
  const scale = 1 / Math.sqrt(squares);
  for (let index = 0; index < width; index++) to[toAt + index] = from[fromAt + index] * scale;
}
