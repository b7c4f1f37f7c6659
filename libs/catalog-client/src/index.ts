export { CatalogFeed } from './feed.ts';
export { ModelClient, type ModelPart } from './model-client.ts';
export { type CatalogState, servicesWithModel } from './state.ts';
export { followCatalog } from './follow.ts';
