import {
  type Backend,
  Classifier,
  type LabelledFlow,
  type Model,
  type ModelSet,
  probabilitiesOf,
} from '@flowsieve/models';
import type { ExplainingRuleSet, RuleExplanation } from './explaining-rule-set.ts';

export interface LevelExplanation {
  /**
   * `accepted` and `unsure` are a model's answer, above or below its threshold. `by-rule` means that no model was
   * asked, and `too-short` that the flow had too few packets with data to show one.
   */
  outcome: 'by-rule' | 'accepted' | 'unsure' | 'too-short' | 'no-model' | 'no-service';
  model: {
    likeliest: string;
    /** Calibrated. It also falls for a flow unlike those that the model was trained on, where a probability does not. */
    confidence: number;
    threshold: number;
    /** Likeliest first. A null label is "none of these". */
    probabilities: { label: string | null; probability: number }[];
  } | null;
}

export interface Explanation {
  rule: RuleExplanation | null;
  service_level: LevelExplanation;
  application_level: LevelExplanation;
}

/** Retraces the steps that gave a flow its label. */
export class Explainer {
  private readonly backend: Backend;
  private readonly models: ModelSet;
  private readonly rules: ExplainingRuleSet | undefined;
  private readonly classifiers = new Map<Model, Classifier>();

  /** `rules` are those that the flows were tracked with. */
  constructor(backend: Backend, models: ModelSet, rules: ExplainingRuleSet | undefined) {
    this.backend = backend;
    this.models = models;
    this.rules = rules;
  }

  explain(flow: LabelledFlow): Explanation {
    const { service, basis, applicationBasis } = flow;
    const level = (given: LabelledFlow['basis'], model: Model | undefined): LevelExplanation => {
      if (given !== null && given !== 'model') return { outcome: 'by-rule', model: null };
      return model ? this.ask(model, flow) : { outcome: service ? 'no-model' : 'no-service', model: null };
    };
    return {
      rule: this.rules?.explain(flow.report.rule) ?? null,
      service_level: level(basis, this.models.service),
      application_level: level(applicationBasis, service ? this.models.applications.get(service.id) : undefined),
    };
  }

  private ask(model: Model, { report }: LabelledFlow): LevelExplanation {
    const { representation } = this.models;
    const classifier = this.classifiers.get(model) ?? new Classifier(this.backend, representation, model);
    this.classifiers.set(model, classifier);
    const [prediction] = classifier.predict([report]);
    if (!prediction) return { outcome: 'too-short', model: null };
    const probabilities = probabilitiesOf(classifier, representation, report)
      .map((probability, output) => ({ label: model.labels[output], probability }))
      .sort((a, b) => b.probability - a.probability);
    return {
      outcome: prediction.accepted ? 'accepted' : 'unsure',
      model: {
        likeliest: prediction.label,
        confidence: prediction.confidence,
        threshold: model.threshold,
        probabilities,
      },
    };
  }
}
