/** The five training parameters of the paper's Algorithm 1. It gives values for the last two only. */
export interface PaperParameters {
  /** Ne */
  epochs: number;
  /** M */
  batchSize: number;
  /** η */
  learningRate: number;
  /** K */
  filters: number;
  /** S */
  stride: number;
}

export const PAPER_DEFAULTS: PaperParameters = { epochs: 14, batchSize: 16, learningRate: 0.1, filters: 16, stride: 1 };
