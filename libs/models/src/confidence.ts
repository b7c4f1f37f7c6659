import type { Model } from './model-set.ts';

export interface Prediction {
  /** The likeliest label, however unlikely. */
  label: string;
  /** How sure the model is, and how familiar the flow, before calibration. */
  score: number;
  confidence: number;
  /** Whether the confidence is high enough to act on. */
  accepted: boolean;
}

/** Against the odds of the softmax. Chosen by leaving services and networks out of training. */
const FAMILIARITY_WEIGHT = 1.5;
/** Keeps an exact repeat of a training flow from scoring infinity. */
const LEAST_DISTANCE = 0.002;
const MAX_LOG_ODDS = 14;

/** For each row of logits, the output with the largest, "none of these" aside. */
export function likeliestOutputs({ labels }: Model, logits: Float32Array): Int32Array {
  const outputs = new Int32Array(logits.length / labels.length);
  for (let row = 0, at = 0; row < outputs.length; row++, at += labels.length) {
    let best = -1;
    for (let output = 0; output < labels.length; output++) {
      if (labels[output] !== null && (best < 0 || logits[at + output] > logits[at + best])) best = output;
    }
    outputs[row] = best;
  }
  return outputs;
}

/**
 * A softmax is sure even of traffic unlike any it has seen, so the score also asks how near the flow is to the
 * label's training flows. `similarity` is a cosine, and 0 for a model that keeps no prototypes.
 */
export function toPrediction(
  model: Model,
  logits: Float32Array,
  at: number,
  best: number,
  similarity: number,
): Prediction {
  let others = 0;
  for (let output = 0; output < model.labels.length; output++) {
    if (output !== best) others += Math.exp(logits[at + output] - logits[at + best]);
  }
  const distance = Math.max(0, 1 - similarity) + LEAST_DISTANCE;
  const score = Math.min(MAX_LOG_ODDS, -Math.log(others)) - FAMILIARITY_WEIGHT * Math.log(distance);
  const confidence = confidenceOf(model.calibration, score);
  return { label: model.labels[best] ?? '', score, confidence, accepted: confidence >= model.threshold };
}

export function confidenceOf({ slope, intercept }: Model['calibration'], score: number): number {
  return 1 / (1 + Math.exp(-(slope * score + intercept)));
}
