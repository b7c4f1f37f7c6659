import type { FlowReport } from '@flowsieve/flows';
import type { Backend } from './backend.ts';
import { likeliestOutput, type Prediction, toPrediction } from './confidence.ts';
import type { Representation, Vote } from './matrices/representation.ts';
import { matricesOf, type Model, type RepresentationName } from './model-set.ts';
import { Prototypes } from './prototypes.ts';
import { type NetworkOutputs, SampleRunner } from './sample-runner.ts';
import { Tally } from './tally.ts';

/**
 * Runs one model, at either level. It keeps nothing between calls.
 *
 * Work for each flow is in callbacks, not loops: a hot loop would make V8 compile the TensorFlow.js calls around it too.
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
    // One familiar window makes a flow familiar: a download's later ones are like no prototype in particular.
    const familiarity =
      model.format === 1
        ? tally.mean(
            similarities,
            tally.rows.map((_, vote) => vote),
            1,
          )
        : tally.most(similarities);
    return ballots.map(({ length }, flow) =>
      length === 0 ? undefined : toPrediction(model, meanLogits, flow * outputs, best[flow], familiarity[flow]),
    );
  }

  run(samples: readonly unknown[]): NetworkOutputs {
    return this.runner.run(samples);
  }

  dispose(): void {
    this.runner.dispose();
    this.prototypes.dispose();
  }
}
