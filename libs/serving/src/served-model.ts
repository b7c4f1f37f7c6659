import { type Backend, Classifier, type ModelSet, type RepresentationName } from '@flowsieve/models';
import type { Host, Resources } from '@flowsieve/runtime';
import { BUILT_IN_VERSION, type Feed } from './feed.ts';

export interface ModelSource {
  feed: Feed;
  builtIn: Resources['builtIn'];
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
  const { feed, builtIn } = source;
  const served: ServedModel = { version: BUILT_IN_VERSION, classifier: undefined };
  const failures = host.metrics.counter('model_load_failures_total', 'Promoted model sets that were refused');
  const inUse = host.metrics.gauge('model_version', 'The version of the model set in use; 0 is the built-in one');
  let wanted = feed.current.modelVersion;

  const load = async (version: number): Promise<void> => {
    const models = await (version === BUILT_IN_VERSION
      ? builtIn.models()
      : feed.loadModels(version, part, host.stopping));
    if (version !== wanted && version !== BUILT_IN_VERSION) return;
    const classifier = classifierOf(models, part, source, backend);
    served.classifier?.dispose();
    Object.assign(served, { version, classifier });
    inUse.set(version);
    if (classifier) host.log.info({ version, model: part === 'service' ? part : part.application }, 'loaded the model');
  };
  const tryToLoad = (version: number): Promise<void> =>
    load(version).catch((error: unknown) => {
      if (host.stopping.aborted) return;
      failures.inc();
      host.log.error({ version, serving: served.version, cause: (error as Error).message }, 'refused a model set');
    });

  await tryToLoad(wanted);
  if (served.version === BUILT_IN_VERSION && !served.classifier) await load(BUILT_IN_VERSION);
  const follow = (): void => {
    if (feed.current.modelVersion !== wanted) void tryToLoad((wanted = feed.current.modelVersion));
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
