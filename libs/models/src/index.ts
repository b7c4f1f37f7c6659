export { type Backend, BACKEND_CHOICES, type BackendChoice, loadBackend } from './backend.ts';
export { Classifier } from './classifier.ts';
export { confidenceOf } from './confidence.ts';
export { Labeller } from './labeller.ts';
export { byteMatrices } from './matrices/byte-matrix.ts';
export { APPLICATION_SIDE, LATEST_FORMAT, type Representation, SERVICE_SIDE } from './matrices/representation.ts';
export { FULL_PACKET_BYTES } from './matrices/row-layouts.ts';
export { SHAPE_MATRICES } from './matrices/shape-matrix.ts';
export { isUsable } from './matrices/window-votes.ts';
export { decodeModelSet, type EncodedModelSet, encodeModelSet, readModelSet, writeModelSet } from './model-files.ts';
export {
  type Model,
  type ModelSet,
  REPRESENTATION_NAMES,
  type RepresentationName,
  trackerOptionsFor,
} from './model-set.ts';
export {
  type Architecture,
  elementCount,
  embeddingWidth,
  forward,
  type Layer,
  weightShapes,
  weightTensors,
} from './network.ts';
export { probabilitiesOf } from './probabilities.ts';
export { copyUnit } from './prototypes.ts';
export { labelApplications } from './stages/application-stage.ts';
export type { Basis, LabelledFlow } from './stages/labelled-flow.ts';
export { ServiceStage } from './stages/service-stage.ts';
