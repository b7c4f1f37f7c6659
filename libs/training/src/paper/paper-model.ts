import { type Backend, byteMatrices, type Model } from '@flowsieve/models';
import { type Draw, labelledBatch } from '../learning/cross-entropy.ts';
import { fit, type OnProgress } from '../learning/fit.ts';
import { sgd } from '../learning/optimisers.ts';
import type { Random } from '../random.ts';
import type { LabelledPacket } from './labelled-packets.ts';
import type { PaperParameters } from './parameters.ts';

/** The paper's network and training: convolution, ReLU, max-pooling, dense and softmax, by mini-batch SGD. */
export async function trainPaperModel(
  backend: Backend,
  packets: readonly LabelledPacket[],
  labelOf: (packet: LabelledPacket) => string,
  side: number,
  parameters: PaperParameters,
  random: Random,
  onProgress: OnProgress,
): Promise<Model> {
  const labels = [...new Set(packets.map(labelOf))].sort();
  const layers: Model['layers'] = [
    { kind: 'conv', size: [3, 3], stride: parameters.stride, filters: parameters.filters },
    { kind: 'maxPool', size: [2, 2], stride: 1 },
  ];
  let epoch: LabelledPacket[] = [];
  const draw = (): Draw<Uint8Array> => {
    if (epoch.length === 0) epoch = random.shuffled(packets);
    const [packet] = epoch.splice(-1);
    return { sample: packet.bytes, target: labels.indexOf(labelOf(packet)) };
  };
  const plan = {
    representation: byteMatrices,
    side,
    layers,
    outputs: labels.length,
    samples: parameters.epochs * packets.length,
    batchSize: parameters.batchSize,
    optimiser: sgd(parameters.learningRate),
    drawBatch: (size: number) => labelledBatch(backend, Array.from({ length: size }, draw), labels.length, 0),
  };
  const weights = await fit(backend, plan, random, onProgress);
  // The paper's classifier always answers, and its confidence is the bare softmax.
  const calibration = { slope: 1, intercept: 0 };
  // Its matrices are the same in every format, and the first is the one that every probe reads.
  return { format: 1, side, layers, labels, weights, prototypes: [], calibration, threshold: 0 };
}
