import type { FlowReport } from '@flowsieve/flows';
import type { Tensor } from '@tensorflow/tfjs-core';
import type { Backend } from './backend.ts';
import type { Representation } from './matrices/representation.ts';
import { architectureOf, type Model, type RepresentationName, REPRESENTATIONS } from './model-set.ts';
import { forward, weightTensors } from './network.ts';

/** On Wasm a batch should stay in the processor's cache. The native backend pays for each call instead. */
const BATCH_MATRICES = { wasm: 128, native: 2048 };

export interface Prediction {
  /** The likeliest label, however unlikely. */
  label: string;
  confidence: number;
  /** Whether the confidence is high enough to act on. */
  accepted: boolean;
}

/** Runs one model, at either level. It keeps nothing between calls. */
export class Classifier {
  readonly model: Model;
  private readonly backend: Backend;
  private readonly representation: Representation<unknown>;
  private readonly weights: Tensor[];
  private readonly matrices: Float32Array;

  constructor(backend: Backend, representation: RepresentationName, model: Model) {
    this.model = model;
    this.backend = backend;
    this.representation = REPRESENTATIONS[representation];
    this.weights = weightTensors(backend, architectureOf(representation, model), model.weights);
    this.matrices = new Float32Array(BATCH_MATRICES[backend.name] * model.side ** 2);
  }

  /** One prediction for each report, or undefined for a flow that shows too little. */
  predict(reports: readonly FlowReport[]): (Prediction | undefined)[] {
    return this.evidence(reports.map((report) => this.representation.samplesOf(report))).map(
      (logits) => logits && decide(this.model, logits),
    );
  }

  /** For each group of samples, the mean of their logits: a vote in which sure samples weigh more. */
  evidence(groups: readonly (readonly unknown[])[]): (number[] | undefined)[] {
    const outputs = this.model.labels.length;
    const logits = this.logits(groups.flat());
    let at = 0;
    return groups.map(({ length }) => {
      if (length === 0) return undefined;
      const mean = new Array<number>(outputs).fill(0);
      for (let sample = 0; sample < length; sample++) {
        for (let output = 0; output < outputs; output++) mean[output] += logits[at++] / length;
      }
      return mean;
    });
  }

  /** A row for each sample, with a column for each label. */
  logits(samples: readonly unknown[]): Float32Array {
    const { backend, model, matrices, representation } = this;
    const { tf } = backend;
    const cells = model.side ** 2;
    const logits = new Float32Array(samples.length * model.labels.length);
    for (let first = 0; first < samples.length; first += BATCH_MATRICES[backend.name]) {
      const count = Math.min(BATCH_MATRICES[backend.name], samples.length - first);
      for (let index = 0; index < count; index++) {
        representation.write(samples[first + index], model.side, matrices, index * cells);
      }
      tf.tidy(() => {
        const batch = tf.tensor4d(matrices.subarray(0, count * cells), [count, ...representation.inputShape(model.side)]);
        logits.set(forward(backend, model.layers, this.weights, batch)[model.layers.length + 1].dataSync(), first * model.labels.length);
      });
    }
    return logits;
  }

  dispose(): void {
    this.backend.tf.dispose(this.weights);
  }
}

/** Applies a model's calibration to its logits. */
export function decide({ labels, temperature, threshold }: Model, logits: readonly number[]): Prediction {
  let best = -1;
  for (let output = 0; output < labels.length; output++) {
    if (labels[output] !== null && (best < 0 || logits[output] > logits[best])) best = output;
  }
  let total = 0;
  for (const logit of logits) total += Math.exp((logit - logits[best]) / temperature);
  const confidence = 1 / total;
  return { label: labels[best] ?? '', confidence, accepted: confidence >= threshold };
}
