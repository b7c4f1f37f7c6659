import type { FlowReport } from '@flowsieve/flows';
import type { Shape } from '../network.ts';

/** The paper's two matrix sizes. */
export const SERVICE_SIDE = 20;
export const APPLICATION_SIDE = 39;

/** Each says what the cells of a shape matrix mean, and how a flow's windows add up. docs/training.md has both. */
export const MODEL_FORMATS = [1, 2] as const;
export type ModelFormat = (typeof MODEL_FORMATS)[number];
export const LATEST_FORMAT = 2;

export interface Vote<Sample> {
  sample: Sample;
  weight: number;
}

/** A way to turn traffic into square matrices. A sample is what one matrix shows. */
export interface Representation<Sample> {
  /** How a network reads a matrix of this side, or its first `height` rows. */
  inputShape(side: number, height?: number): Shape;
  /** The samples that a flow is judged on. None, if it shows too little. */
  votesOf: (report: FlowReport) => Vote<Sample>[];
  /** Past this many rows, the sample's matrix is zeros. */
  filledRows(sample: Sample, side: number): number;
  /** Writes the whole matrix from `matrices[at]` on, or its first `height` rows, which are at least the filled ones. */
  write(sample: Sample, side: number, matrices: Float32Array, at: number, height?: number): void;
}
