export { backendSettings, loadChosenBackend, startBackend } from './backend.ts';
export { type Feed, FallbackFeed } from './feed.ts';
export { type ModelSource, serveModel, type ServedModel } from './served-model.ts';
export { serveServiceLevel } from './service-level.ts';
