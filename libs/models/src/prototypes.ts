import type { Tensor } from '@tensorflow/tfjs-core';
import type { Backend } from './backend.ts';
import type { Model } from './model-set.ts';
import { embeddingWidth } from './network.ts';

/** Stays in the processor's cache. */
const BATCH_ROWS = 512;

/** Measures how near an embedding lies to those of a label's training flows. */
export class Prototypes {
  private readonly backend: Backend;
  private readonly width: number;
  private readonly vectors: Float32Array[];
  /** For each output that was asked for, with a column for each of its prototypes. */
  private readonly columns = new Map<number, Tensor>();
  private readonly batch: Float32Array;

  constructor(backend: Backend, { layers, prototypes }: Model) {
    this.backend = backend;
    this.width = embeddingWidth(layers);
    this.vectors = prototypes;
    this.batch = new Float32Array(BATCH_ROWS * this.width);
  }

  /** For each `index`, the cosine between row `rows[index]` and the nearest prototype of `outputs[index]`. */
  similarities(embeddings: Float32Array, rows: Int32Array, outputs: Int32Array): Float32Array {
    const result = new Float32Array(rows.length);
    // Flows that share a sample mostly ask about the same output.
    const cosines = new Float32Array(embeddings.length / Math.max(1, this.width));
    for (const [output, indices] of groupByOutput(outputs, this.vectors.length).entries()) {
      if (this.vectors[output].length === 0) continue;
      const distinct = distinctRows(rows, indices);
      for (let first = 0; first < distinct.length; first += BATCH_ROWS) {
        this.measure(embeddings, distinct.slice(first, first + BATCH_ROWS), output, cosines);
      }
      spread(cosines, rows, indices, result);
    }
    return result;
  }

  dispose(): void {
    this.backend.tf.dispose([...this.columns.values()]);
  }

  private measure(embeddings: Float32Array, rows: number[], output: number, cosines: Float32Array): void {
    const { width, batch } = this;
    const { tf } = this.backend;
    const columns = this.columnsOf(output);
    gather(embeddings, rows, batch, width);
    tf.tidy(() => {
      const vectors = tf.tensor2d(batch.subarray(0, rows.length * width), [rows.length, width]);
      toCosines(tf.max(tf.matMul(vectors, columns), 1).dataSync<'float32'>(), batch, width, rows, cosines);
    });
  }

  private columnsOf(output: number): Tensor {
    const { width } = this;
    const { tf } = this.backend;
    const own = this.vectors[output];
    const columns =
      this.columns.get(output) ?? tf.tidy(() => tf.transpose(tf.tensor2d(own, [own.length / width, width])));
    this.columns.set(output, columns);
    return columns;
  }
}

function groupByOutput(outputs: Int32Array, count: number): number[][] {
  const groups = Array.from({ length: count }, (): number[] => []);
  for (let index = 0; index < outputs.length; index++) if (outputs[index] < count) groups[outputs[index]].push(index);
  return groups;
}

function distinctRows(rows: Int32Array, indices: number[]): number[] {
  const distinct = new Set<number>();
  for (const index of indices) distinct.add(rows[index]);
  return [...distinct];
}

function gather(embeddings: Float32Array, rows: number[], batch: Float32Array, width: number): void {
  for (let index = 0; index < rows.length; index++) {
    batch.set(embeddings.subarray(rows[index] * width, (rows[index] + 1) * width), index * width);
  }
}

function toCosines(
  products: Float32Array,
  batch: Float32Array,
  width: number,
  rows: number[],
  byRow: Float32Array,
): void {
  for (let index = 0; index < rows.length; index++)
    byRow[rows[index]] = products[index] / lengthOf(batch, index * width, width);
}

function spread(byRow: Float32Array, rows: Int32Array, indices: number[], byIndex: Float32Array): void {
  for (const index of indices) byIndex[index] = byRow[rows[index]];
}

function lengthOf(values: Float32Array, at: number, width: number): number {
  let squares = 1e-12;
  for (let index = at; index < at + width; index++) squares += values[index] * values[index];
  return Math.sqrt(squares);
}

/** Copies a vector, scaled to length one. */
export function copyUnit(from: Float32Array, fromAt: number, to: Float32Array, toAt: number, width: number): void {
  const scale = 1 / lengthOf(from, fromAt, width);
  for (let index = 0; index < width; index++) to[toAt + index] = from[fromAt + index] * scale;
}
