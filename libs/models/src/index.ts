export { type Backend, BACKEND_CHOICES, type BackendChoice, loadBackend } from './backend.ts';
export { Classifier, decide, type Prediction } from './classifier.ts';
export { type Basis, type LabelledFlow, Labeller } from './labeller.ts';
export { byteMatrices } from './matrices/byte-matrix.ts';
export { APPLICATION_SIDE, type Representation, SERVICE_SIDE } from './matrices/representation.ts';
export { shapeMatrices } from './matrices/shape-matrix.ts';
export { readModelSet, writeModelSet } from './model-files.ts';
export {
  architectureOf,
  type Model,
  type ModelSet,
  REPRESENTATION_NAMES,
  type RepresentationName,
  REPRESENTATIONS,
  trackerOptionsFor,
} from './model-set.ts';
export { type Architecture, elementCount, forward, type Layer, weightShapes, weightTensors } from './network.ts';
