import { createPublicKey, type KeyObject } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { Catalog } from '@flowsieve/catalog';
import { catalogFromMessage, catalogToMessage, withoutUnknownProtocols } from '@flowsieve/catalog/messages';
import { FlowsieveError } from '@flowsieve/errors';
import type { WatchCatalogResponse } from '@flowsieve/proto/catalog';
import type { ModelVersion } from '@flowsieve/proto/models';
import type { Probe, ProbeChanges } from '@flowsieve/proto/probes';

export class RegisteredProbe {
  readonly scope: string;
  readonly registration: Probe;
  private key: KeyObject | undefined;

  constructor(registration: Probe) {
    this.scope = registration.scope;
    this.registration = registration;
  }

  /** Parsed at first use: there may be a hundred thousand. */
  get publicKey(): KeyObject {
    return (this.key ??= createPublicKey(this.registration.publicKey));
  }
}

/** `catalog` and `models` stay the same objects until their content changes. */
export interface CatalogState {
  revision: number;
  catalog: Catalog;
  modelVersion: number;
  /** The promoted set's summary. */
  models: ModelVersion;
  /** By id. Empty for the probe role. It may be large, so it is changed in place. */
  probes: ReadonlyMap<string, { scope: string; publicKey: KeyObject }>;
}

export interface FeedState extends CatalogState {
  probes: Map<string, RegisteredProbe>;
}

/** Each gets an application classifier of its own, and one shared instance serves the rest. */
export function servicesWithModel({ catalog, models }: CatalogState): string[] {
  return catalog.services.map(({ id }) => id).filter((id) => models.applicationModels.includes(id));
}

export function applyUpdate(state: FeedState | undefined, update: WatchCatalogResponse): FeedState {
  const catalog = keepIfEqual(
    state?.catalog,
    update.catalog && catalogFromMessage(withoutUnknownProtocols(update.catalog)),
  );
  const models = keepIfEqual(state?.models, update.models);
  if (!catalog || !models) throw new FlowsieveError('unavailable', 'the catalog service sent no catalog or no models');
  const probes = applyProbeChanges(state?.probes ?? new Map<string, RegisteredProbe>(), update.probes);
  return { revision: update.revision, catalog, modelVersion: models.version, models, probes };
}

/** The one update that leads to this state. */
export function asUpdate({ revision, catalog, models, probes }: FeedState): WatchCatalogResponse {
  const added = [...probes.values()].map(({ registration }) => registration);
  return {
    revision,
    catalog: catalogToMessage(catalog),
    changes: [],
    models,
    probes: { isComplete: true, added, removed: [] },
  };
}

function keepIfEqual<Value>(old: Value | undefined, sent: Value | undefined): Value | undefined {
  return sent === undefined || isDeepStrictEqual(old, sent) ? old : sent;
}

function applyProbeChanges(old: FeedState['probes'], changes: ProbeChanges | undefined): FeedState['probes'] {
  if (!changes) return old;
  const probes = changes.isComplete ? new Map<string, RegisteredProbe>() : old;
  for (const id of changes.removed) probes.delete(id);
  for (const probe of changes.added) probes.set(probe.id, new RegisteredProbe(probe));
  return probes;
}
