export { type Example, type ReadingListener, readExamples } from './data/examples.ts';
export { findLabelledCaptures, type LabelledCapture } from './data/labelled-captures.ts';
export { readLabelledPackets } from './paper/labelled-packets.ts';
export { trainPaperModelSet } from './paper/paper-model-set.ts';
export { PUBLISHED } from './paper/published.ts';
export { type Experiments, reproduce, type Reproduction, type ServiceAccuracy } from './paper/reproduce.ts';
export { Random } from './random.ts';
export { evaluate, type Evaluation } from './scoring/evaluate.ts';
export { type Figures, type Score, UNKNOWN } from './scoring/score.ts';
