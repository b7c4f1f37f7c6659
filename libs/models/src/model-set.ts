import type { TrackerOptions } from '@flowsieve/flows';
import { byteMatrices, VOTING_PACKETS } from './matrices/byte-matrix.ts';
import type { ModelFormat, Representation } from './matrices/representation.ts';
import { SHAPE_MATRICES } from './matrices/shape-matrix.ts';
import type { Architecture, Layer } from './network.ts';

/** `shape` is sizes, directions and gaps. `bytes` is the paper's form. */
export const REPRESENTATION_NAMES = ['shape', 'bytes'] as const;
export type RepresentationName = (typeof REPRESENTATION_NAMES)[number];

export interface Model {
  format: ModelFormat;
  /** The side of the matrices that it reads. */
  side: number;
  layers: Layer[];
  /** One for each output. Null stands for "none of these". */
  labels: (string | null)[];
  /** Turns a score into a confidence, such that 0.9 was right nine times in ten on held-out flows. */
  calibration: { slope: number; intercept: number };
  /** The least confidence at which it answers. */
  threshold: number;
  weights: Float32Array;
  /** For each label, unit vectors that stand for the embeddings of its training flows. May be empty. */
  prototypes: Float32Array[];
}

export interface ModelSet {
  representation: RepresentationName;
  service: Model;
  /** By service. */
  applications: Map<string, Model>;
}

export function matricesOf(
  representation: RepresentationName,
  { format }: Pick<Model, 'format'>,
): Representation<unknown> {
  return representation === 'bytes' ? byteMatrices : SHAPE_MATRICES[format];
}

export function architectureOf(
  representation: RepresentationName,
  model: Pick<Model, 'format' | 'side' | 'layers' | 'labels'>,
): Architecture {
  const input = matricesOf(representation, model).inputShape(model.side);
  return { input, layers: model.layers, outputs: model.labels.length };
}

/** What a tracker must report to feed this representation. */
export function trackerOptionsFor(representation: RepresentationName): TrackerOptions {
  return representation === 'bytes' ? { firstPackets: VOTING_PACKETS } : {};
}
