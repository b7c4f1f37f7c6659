/** Moves the weights one step. `progress` runs from 0 to 1 over the training. */
export type Optimiser = (weights: Float32Array, gradient: Float32Array, progress: number) => void;

/** Plain stochastic gradient descent, as in the paper. */
export function sgd(learningRate: number): Optimiser {
  return (weights, gradient) => {
    for (let index = 0; index < weights.length; index++) weights[index] -= learningRate * gradient[index];
  };
}

const MEAN_DECAY = 0.9;
const VARIANCE_DECAY = 0.99;
const EPSILON = 1e-8;
const WARM_UP = 0.05;

/** Adam with decoupled weight decay, which TensorFlow.js lacks. The rate warms up, then falls linearly to zero. */
export function adamW(peakRate: number, weightDecay: number): Optimiser {
  let mean = new Float32Array();
  let variance = new Float32Array();
  let steps = 0;
  return (weights, gradient, progress) => {
    if (steps++ === 0) [mean, variance] = [new Float32Array(weights.length), new Float32Array(weights.length)];
    const rate = peakRate * Math.min(progress / WARM_UP, (1 - progress) / (1 - WARM_UP));
    const stepSize = rate / (1 - MEAN_DECAY ** steps);
    const varianceScale = 1 / (1 - VARIANCE_DECAY ** steps);
    const kept = 1 - rate * weightDecay;
    for (let index = 0; index < weights.length; index++) {
      const slope = gradient[index];
      mean[index] = MEAN_DECAY * mean[index] + (1 - MEAN_DECAY) * slope;
      variance[index] = VARIANCE_DECAY * variance[index] + (1 - VARIANCE_DECAY) * slope * slope;
      weights[index] =
        kept * weights[index] - (stepSize * mean[index]) / (Math.sqrt(variance[index] * varianceScale) + EPSILON);
    }
  };
}
