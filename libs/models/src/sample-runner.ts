import type { Tensor } from '@tensorflow/tfjs-core';
import type { Backend } from './backend.ts';
import type { Representation } from './matrices/representation.ts';
import { architectureOf, matricesOf, type Model, type RepresentationName } from './model-set.ts';
import { embeddingWidth, forward, weightTensors } from './network.ts';
import { readsRowsApart, withoutPadding } from './padding.ts';

/** On Wasm a batch should stay in the processor's cache. The native backend pays for each call instead. */
const BATCH_CELLS = { wasm: 200_000, native: 1_000_000 };
/** How many heights a matrix is cut to, to leave out its padding. Each costs a call, and a copy of one layer. */
const HEIGHTS = { wasm: 5, native: 1 };

/** Each has a row for every sample. */
export interface NetworkOutputs {
  logits: Float32Array;
  /** The last hidden layer. Empty unless that is a dense one. */
  embeddings: Float32Array;
}

/** Puts samples through a model's network. A sample's outputs do not depend on the others in its batch. */
export class SampleRunner {
  private readonly backend: Backend;
  private readonly model: Model;
  private readonly representation: Representation<unknown>;
  private readonly weights: Tensor[];
  private readonly heightStep: number;
  private readonly weightsByHeight = new Map<number, Tensor[]>();
  private readonly matrices: Float32Array;

  constructor(backend: Backend, representation: RepresentationName, model: Model) {
    const architecture = architectureOf(representation, model);
    this.backend = backend;
    this.model = model;
    this.representation = matricesOf(representation, model);
    this.weights = weightTensors(backend, architecture, model.weights);
    this.weightsByHeight.set(model.side, this.weights);
    this.heightStep = Math.ceil(model.side / (readsRowsApart(architecture) ? HEIGHTS[backend.name] : 1));
    this.matrices = new Float32Array(BATCH_CELLS[backend.name]);
  }

  run(samples: readonly unknown[]): NetworkOutputs {
    const { side, labels, layers } = this.model;
    const outputs = {
      logits: new Float32Array(samples.length * labels.length),
      embeddings: new Float32Array(samples.length * embeddingWidth(layers)),
    };
    for (const [step, indices] of this.groupByHeight(samples).entries()) {
      const height = Math.min(side, (step + 1) * this.heightStep);
      const batchSize = Math.floor(this.matrices.length / (side * height));
      for (let first = 0; first < indices.length; first += batchSize) {
        this.runBatch(samples, indices.slice(first, first + batchSize), height, outputs);
      }
    }
    return outputs;
  }

  dispose(): void {
    this.backend.tf.dispose([...this.weightsByHeight.values()]);
  }

  private groupByHeight(samples: readonly unknown[]): number[][] {
    const { representation, heightStep } = this;
    const { side } = this.model;
    const groups = Array.from({ length: Math.ceil(side / heightStep) }, (): number[] => []);
    for (let index = 0; index < samples.length; index++) {
      groups[Math.ceil(Math.max(1, representation.filledRows(samples[index], side)) / heightStep) - 1].push(index);
    }
    return groups;
  }

  private runBatch(samples: readonly unknown[], indices: number[], height: number, outputs: NetworkOutputs): void {
    const { backend, model, matrices, representation } = this;
    const { tf } = backend;
    const { side } = model;
    const weights = this.weightsFor(height);
    this.writeMatrices(samples, indices, height);
    tf.tidy(() => {
      const cells = matrices.subarray(0, indices.length * height * side);
      const batch = tf.tensor4d(cells, [indices.length, ...representation.inputShape(side, height)]);
      const [hidden, last] = forward(backend, model.layers, weights, batch).slice(-2);
      scatter(last.dataSync<'float32'>(), outputs.logits, indices);
      if (outputs.embeddings.length > 0) scatter(hidden.dataSync<'float32'>(), outputs.embeddings, indices);
    });
  }

  private writeMatrices(samples: readonly unknown[], indices: number[], height: number): void {
    const { side } = this.model;
    for (let index = 0; index < indices.length; index++) {
      this.representation.write(samples[indices[index]], side, this.matrices, index * height * side, height);
    }
  }

  private weightsFor(height: number): Tensor[] {
    const weights =
      this.weightsByHeight.get(height) ?? withoutPadding(this.backend, this.weights, this.model.side, height);
    this.weightsByHeight.set(height, weights);
    return weights;
  }
}

/** Copies each row of `rows` to the row of `target` that `indices` gives. */
function scatter(rows: Float32Array, target: Float32Array, indices: number[]): void {
  const width = rows.length / indices.length;
  for (let row = 0; row < indices.length; row++) {
    target.set(rows.subarray(row * width, (row + 1) * width), indices[row] * width);
  }
}
