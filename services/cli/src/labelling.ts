import { type Catalog, RuleSet } from '@flowsieve/catalog';
import type { TrackerOptions } from '@flowsieve/flows';
import { type Backend, loadBackend, type ModelSet, trackerOptionsFor } from '@flowsieve/models';
import { loadCatalog, loadModels } from './built-in.ts';
import type { LabellingOptions } from './options.ts';

export interface Labelling {
  catalog: Catalog;
  models: ModelSet;
  backend: Backend;
  trackerOptions: TrackerOptions;
}

/** Shared by `classify` and `evaluate`, so that what is scored is what users get. */
export async function loadLabelling(options: LabellingOptions): Promise<Labelling> {
  return { ...(await loadKnowledge(options)), backend: await loadBackend(options.backend) };
}

/** All but the backend, for a caller whose models may run on another thread. */
export async function loadKnowledge(options: LabellingOptions): Promise<Omit<Labelling, 'backend'>> {
  const catalog = await loadCatalog(options.catalog);
  const models = await loadModels(options.models);
  const trackerOptions = {
    ...trackerOptionsFor(models.representation),
    rules: options.modelOnly ? undefined : new RuleSet(catalog),
    hideNames: options.hideNames,
    homeNetworks: options.home,
  };
  return { catalog, models, trackerOptions };
}
