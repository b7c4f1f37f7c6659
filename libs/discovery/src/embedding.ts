// Contrastive learning, after SimCLR (Chen et al., 2020): two views of one flow are pulled together, and pushed from the
// batch's other flows. It uses no label, so it keeps differences that no known application has needed.
import type { FlowReport, PacketWindow } from '@flowsieve/flows';
import {
  type Backend,
  Classifier,
  isUsable,
  LATEST_FORMAT,
  type Layer,
  SERVICE_SIDE,
  SHAPE_MATRICES,
} from '@flowsieve/models';
import { adamW, fit, type OnProgress, type Random, toUnits, UNCALIBRATED, variedWindow } from '@flowsieve/training';
import type { Tensor, Tensor2D } from '@tensorflow/tfjs-core';

export const WIDTH = 32;
const LAYERS: Layer[] = [
  { kind: 'conv', size: [1, 1], stride: 1, filters: 16 },
  { kind: 'dense', units: 96 },
];
const BATCH_SIZE = 128;
const SAMPLES = { perFlow: 100, least: 20_000, most: 150_000 };
const PEAK_RATE = 0.005;
const WEIGHT_DECAY = 0.01;
const TEMPERATURE = 0.2;
/** How often the second view is another flow to the same server, which is mostly of the same application. */
const NEIGHBOUR_SHARE = 0.5;

/** A unit vector for each report, from a network that is trained on these reports alone. */
export async function embed(
  backend: Backend,
  reports: readonly FlowReport[],
  random: Random,
  onProgress: OnProgress,
): Promise<Float32Array> {
  const windows = reports.map((report) => report.windows.find(isUsable) as PacketWindow);
  const drawPair = (): PacketWindow[] => {
    const flow = random.below(reports.length);
    const neighbours = random.chance(NEIGHBOUR_SHARE) ? reports[flow].earlierWindows.filter(isUsable) : [];
    const other = neighbours.length > 0 ? random.pick(neighbours) : windows[flow];
    return [windows[flow], other].map((window) => variedWindow(window, SERVICE_SIDE, random));
  };
  const network = { format: LATEST_FORMAT, side: SERVICE_SIDE, layers: LAYERS } as const;
  const plan = {
    ...network,
    representation: SHAPE_MATRICES[network.format],
    outputs: WIDTH,
    samples: Math.min(SAMPLES.most, Math.max(SAMPLES.least, SAMPLES.perFlow * reports.length)),
    batchSize: BATCH_SIZE,
    optimiser: adamW(PEAK_RATE, WEIGHT_DECAY),
    drawBatch: (size: number) => ({
      samples: Array.from({ length: size / 2 }, drawPair).flat(),
      loss: (outputs: Tensor2D) => contrastiveSlope(backend, outputs),
    }),
  };
  const weights = await fit(backend, plan, random, onProgress);
  const labels = new Array<null>(WIDTH).fill(null);
  const classifier = new Classifier(backend, 'shape', { ...network, ...UNCALIBRATED, labels, weights, prototypes: [] });
  const { logits } = classifier.run(windows);
  classifier.dispose();
  return toUnits(logits, WIDTH);
}

/** Of the mean cross-entropy with which each row picks its twin by cosine. Rows 2n and 2n + 1 are twins. */
export function contrastiveSlope({ tf }: Backend, outputs: Tensor2D, temperature: number = TEMPERATURE): Tensor {
  const [count] = outputs.shape;
  const [twins, selves] = [new Float32Array(count * count), new Float32Array(count * count)];
  for (let row = 0; row < count; row++) {
    twins[row * count + (row ^ 1)] = 1;
    selves[row * count + row] = -100;
  }
  const lengths = tf.sqrt(tf.add(tf.sum(tf.square(outputs), 1, true), 1e-12));
  const units = tf.div(outputs, lengths);
  const logits = tf.add(
    tf.div(tf.matMul(units, tf.transpose(units)), temperature),
    tf.tensor2d(selves, [count, count]),
  );
  const errors = tf.sub(tf.softmax(logits), tf.tensor2d(twins, [count, count]));
  const atUnits = tf.div(tf.matMul(tf.add(errors, tf.transpose(errors)), units), count * temperature);
  // Scaling to length one passes on only what is at right angles to the vector.
  return tf.div(tf.sub(atUnits, tf.mul(units, tf.sum(tf.mul(atUnits, units), 1, true))), lengths);
}
