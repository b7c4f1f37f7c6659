import type { FlowReport } from '@flowsieve/flows';
import type { Tensor } from '@tensorflow/tfjs-core';
import type { Backend } from './backend.ts';
import { likeliestOutput, type Prediction, toPrediction } from './confidence.ts';
import type { Representation, Vote } from './matrices/representation.ts';
import { architectureOf, type Model, type RepresentationName, REPRESENTATIONS } from './model-set.ts';
import { embeddingWidth, forward, weightTensors } from './network.ts';
import { Prototypes } from './prototypes.ts';
import { Tally } from './tally.ts';

/** On Wasm a batch should stay in the processor's cache. The native backend pays for each call instead. */
const BATCH_CELLS = { wasm: 200_000, native: 1_000_000 };

/** Each has a row for every sample. */
export interface NetworkOutputs {
  logits: Float32Array;
  /** The last hidden layer. Empty unless that is a dense one. */
  embeddings: Float32Array;
}

/**
 * Runs one model, at either level. It keeps nothing between calls.
 *
 * Work for each flow is in callbacks, not loops: a hot loop would make V8 compile the TensorFlow.js calls around it too.
 */
export class Classifier {
  readonly model: Model;
  private readonly backend: Backend;
  private readonly representation: Representation<unknown>;
  private readonly weights: Tensor[];
  private readonly prototypes: Prototypes;
  private readonly batchSize: number;
  private readonly matrices: Float32Array;

  constructor(backend: Backend, representation: RepresentationName, model: Model) {
    this.model = model;
    this.backend = backend;
    this.representation = REPRESENTATIONS[representation];
    this.weights = weightTensors(backend, architectureOf(representation, model), model.weights);
    this.prototypes = new Prototypes(backend, model);
    this.batchSize = Math.floor(BATCH_CELLS[backend.name] / model.side ** 2);
    this.matrices = new Float32Array(this.batchSize * model.side ** 2);
  }

  /** One prediction for each report, or undefined for a flow that shows nothing to judge. */
  predict(reports: readonly FlowReport[]): (Prediction | undefined)[] {
    return this.decide(reports.map((report) => this.representation.votesOf(report)));
  }

  /** Adds up each flow's votes: a weighted mean of their logits, in which sure samples count for more. */
  decide(ballots: readonly Vote<unknown>[][]): (Prediction | undefined)[] {
    const { model } = this;
    const tally = new Tally(ballots);
    const { logits, embeddings } = this.run(tally.samples);
    const outputs = model.labels.length;
    const meanLogits = tally.mean(logits, tally.rows, outputs);
    const best = new Int32Array(ballots.length).map((_, flow) => likeliestOutput(model, meanLogits, flow * outputs));
    const similarities = this.prototypes.similarities(
      embeddings,
      tally.rows,
      tally.voters.map((flow) => best[flow]),
    );
    const meanSimilarities = tally.mean(
      similarities,
      tally.rows.map((_, vote) => vote),
      1,
    );
    return ballots.map(({ length }, flow) =>
      length === 0 ? undefined : toPrediction(model, meanLogits, flow * outputs, best[flow], meanSimilarities[flow]),
    );
  }

  run(samples: readonly unknown[]): NetworkOutputs {
    const { backend, model, matrices, representation } = this;
    const { tf } = backend;
    const cells = model.side ** 2;
    const width = embeddingWidth(model.layers);
    const logits = new Float32Array(samples.length * model.labels.length);
    const embeddings = new Float32Array(samples.length * width);
    for (let first = 0; first < samples.length; first += this.batchSize) {
      const part = samples.slice(first, first + this.batchSize);
      const count = part.length;
      part.forEach((sample, index) => {
        representation.write(sample, model.side, matrices, index * cells);
      });
      tf.tidy(() => {
        const batch = tf.tensor4d(matrices.subarray(0, count * cells), [
          count,
          ...representation.inputShape(model.side),
        ]);
        const [hidden, last] = forward(backend, model.layers, this.weights, batch).slice(-2);
        logits.set(last.dataSync(), first * model.labels.length);
        if (width > 0) embeddings.set(hidden.dataSync(), first * width);
      });
    }
    return { logits, embeddings };
  }

  dispose(): void {
    this.backend.tf.dispose(this.weights);
    this.prototypes.dispose();
  }
}
