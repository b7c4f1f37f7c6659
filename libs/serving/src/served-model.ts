import { setTimeout as sleep } from 'node:timers/promises';
import type { CatalogState } from '@flowsieve/catalog-client';
import { type Backend, Classifier, type ModelSet, type RepresentationName } from '@flowsieve/models';
import type { Host, Resources } from '@flowsieve/runtime';
import { BUILT_IN_VERSION, type Feed } from './feed.ts';

export interface ModelSource {
  feed: Feed;
  builtIn: Resources['builtIn'];
  /** How long a start waits for the promoted set before the built-in one stands in. By default, for ever. */
  patienceMilliseconds?: number;
  /** Says why flows cannot be put to a model of this form, if they cannot. */
  objection?(representation: RepresentationName): string | undefined;
}

/** Both change between two batches, so read them anew for each. */
export interface ServedModel {
  version: number;
  /** Undefined for a service that has no application model. */
  classifier: Classifier | undefined;
}

type Part = 'service' | { application: string };

/** Keeps one model of the promoted set loaded. One that does not load leaves the last one serving, or the built-in one. */
export async function serveModel(source: ModelSource, part: Part, backend: Backend, host: Host): Promise<ServedModel> {
  const { feed, builtIn, patienceMilliseconds } = source;
  const served: ServedModel = { version: BUILT_IN_VERSION, classifier: undefined };
  const failures = host.metrics.counter('model_load_failures_total', 'Promoted model sets that were refused');
  const inUse = host.metrics.gauge('model_version', 'The version of the model set in use; 0 is the built-in one');
  let wanted = feed.current;

  const load = async (version: number, isCurrent: () => boolean): Promise<void> => {
    const models = await (version === BUILT_IN_VERSION
      ? builtIn.models()
      : feed.loadModels(version, part, host.stopping));
    if (!isCurrent()) return;
    const classifier = classifierOf(models, part, source, backend);
    served.classifier?.dispose();
    Object.assign(served, { version, classifier });
    inUse.set(version);
    if (classifier) host.log.info({ version, model: part === 'service' ? part : part.application }, 'loaded the model');
  };
  const tryToLoad = (state: CatalogState): Promise<void> => {
    const version = state.modelVersion;
    return load(version, () => wanted === state).catch((error: unknown) => {
      if (host.stopping.aborted) return;
      failures.inc();
      host.log.error({ version, serving: served.version, cause: (error as Error).message }, 'refused a model set');
    });
  };

  const first = tryToLoad(wanted);
  await (patienceMilliseconds ? Promise.race([first, sleep(patienceMilliseconds, undefined, { ref: false })]) : first);
  const lacksModel = (): boolean => served.version === BUILT_IN_VERSION && !served.classifier;
  if (lacksModel()) await load(BUILT_IN_VERSION, lacksModel);
  const follow = (): void => {
    // In a restored database, the same number may be another set's.
    const { modelVersion, models } = feed.current;
    if (modelVersion !== wanted.modelVersion || models.digest !== wanted.models.digest)
      void tryToLoad((wanted = feed.current));
  };
  feed.onChange(follow);
  follow();
  return served;
}

function classifierOf(
  models: Partial<ModelSet>,
  part: Part,
  source: ModelSource,
  backend: Backend,
): Classifier | undefined {
  const { representation = 'shape' } = models;
  const objection = source.objection?.(representation);
  if (objection) throw new Error(objection);
  const model = part === 'service' ? models.service : models.applications?.get(part.application);
  return model && new Classifier(backend, representation, model);
}
