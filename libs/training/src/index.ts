export {
  BACKGROUND_SERVICE,
  type Example,
  keyOfReport,
  labelByRule,
  type ReadingListener,
  readExamples,
} from './data/examples.ts';
export { findLabelledCaptures, findUnlabelledCaptures, type LabelledCapture } from './data/labelled-captures.ts';
export { readLabelledPackets } from './paper/labelled-packets.ts';
export { trainPaperModelSet } from './paper/paper-model-set.ts';
export { MATRIX_SIZES, PUBLISHED, sideBySide } from './paper/published.ts';
export { type Experiments, reproduce, type Reproduction, type ServiceAccuracy } from './paper/reproduce.ts';
export { Random } from './random.ts';
export { evaluate, type Evaluation, oneForEachLabel } from './scoring/evaluate.ts';
export { answersIn, type Figures, type Score, score } from './scoring/score.ts';
export { isLearnable, ShapeTraining, TRAINING_TRACKER_OPTIONS } from './shape/shape-model-set.ts';
export { holdOutLast, holdOutLatest } from './data/hold-out.ts';
export { compare, evaluateWithoutRules, MIN_HELD_OUT, tooFewToJudge } from './on-site/compare.ts';
export { MIN_FLOWS_PER_LABEL, planLessons, TooLittleData } from './shape/lessons.ts';
export { trainShapeModel } from './shape/shape-model.ts';
export { groupBy } from './group-by.ts';
export { fit, type OnProgress, type OnStepProgress } from './learning/fit.ts';
export { adamW } from './learning/optimisers.ts';
export { variedWindow } from './shape/augment.ts';
export { UNCALIBRATED } from './shape/calibration.ts';
export { dot, findPrototypes, nearestRows, rowsOf, toUnits } from './shape/prototypes.ts';
export { Reservoir } from './data/reservoir.ts';
export { flowKey } from './data/labels-file.ts';
