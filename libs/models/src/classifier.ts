import type { FlowReport } from '@flowsieve/flows';
import type { Backend } from './backend.ts';
import { likeliestOutputs, type Prediction, toPrediction } from './confidence.ts';
import type { Representation, Vote } from './matrices/representation.ts';
import { matricesOf, type Model, type RepresentationName } from './model-set.ts';
import { Prototypes } from './prototypes.ts';
import { type NetworkOutputs, SampleRunner } from './sample-runner.ts';
import { Tally } from './tally.ts';

/**
 * Runs one model, at either level. It keeps nothing between calls.
 *
 * Each loop over flows has a function of its own. Inline, it would make V8 compile the TensorFlow.js calls around it,
 * and as a callback it would be compiled anew after each full collection.
 */
export class Classifier {
  readonly model: Model;
  private readonly representation: Representation<unknown>;
  private readonly runner: SampleRunner;
  private readonly prototypes: Prototypes;

  constructor(backend: Backend, representation: RepresentationName, model: Model) {
    this.model = model;
    this.representation = matricesOf(representation, model);
    this.runner = new SampleRunner(backend, representation, model);
    this.prototypes = new Prototypes(backend, model);
  }

  /** One prediction for each report, or undefined for a flow that shows nothing to judge. */
  predict(reports: readonly FlowReport[]): (Prediction | undefined)[] {
    return this.decide(reports.map(this.representation.votesOf));
  }

  /** Adds up each flow's votes: a weighted mean of their logits, in which sure samples count for more. */
  decide(ballots: readonly Vote<unknown>[][]): (Prediction | undefined)[] {
    const { model } = this;
    const tally = new Tally(ballots);
    const { logits, embeddings } = this.run(tally.samples);
    const meanLogits = tally.mean(logits, model.labels.length);
    const best = likeliestOutputs(model, meanLogits);
    const similarities = this.prototypes.similarities(embeddings, tally.rows, tally.spreadToVotes(best));
    // One familiar window makes a flow familiar: a download's later ones are like no prototype in particular.
    const familiarity = model.format === 1 ? tally.meanOfVotes(similarities) : tally.most(similarities);
    return toPredictions(model, ballots, meanLogits, best, familiarity);
  }

  run(samples: readonly unknown[]): NetworkOutputs {
    return this.runner.run(samples);
  }

  dispose(): void {
    this.runner.dispose();
    this.prototypes.dispose();
  }
}

function toPredictions(
  model: Model,
  ballots: readonly Vote<unknown>[][],
  logits: Float32Array,
  best: Int32Array,
  familiarity: Float32Array,
): (Prediction | undefined)[] {
  const predictions: (Prediction | undefined)[] = [];
  for (let flow = 0; flow < ballots.length; flow++) {
    predictions.push(
      ballots[flow].length === 0
        ? undefined
        : toPrediction(model, logits, flow * model.labels.length, best[flow], familiarity[flow]),
    );
  }
  return predictions;
}
