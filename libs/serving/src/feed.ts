import type { Catalog } from '@flowsieve/catalog';
import type { CatalogFeed, CatalogState, ModelPart } from '@flowsieve/catalog-client';
import type { ModelSet } from '@flowsieve/models';
import { ModelVersion } from '@flowsieve/proto/models';

/** Stands for the catalog and the models that came with the program. */
export const BUILT_IN_VERSION = 0;

type Listener = (current: CatalogState, previous: CatalogState) => void;

/** What a service needs of a `CatalogFeed`. */
export interface Feed {
  readonly current: CatalogState;
  onChange(listener: Listener): unknown;
  loadModels(version: number, part: ModelPart, signal?: AbortSignal): Promise<Partial<ModelSet>>;
}

/** The built-in catalog, until the catalog service is reached. A gateway has to work without one. */
export class FallbackFeed implements Feed {
  private readonly builtIn: CatalogState;
  private readonly listeners: Listener[] = [];
  private feed: CatalogFeed | undefined;

  constructor(catalog: Catalog) {
    this.builtIn = {
      revision: BUILT_IN_VERSION,
      catalog,
      modelVersion: BUILT_IN_VERSION,
      models: ModelVersion.create({ representation: 'shape' }),
      probes: new Map(),
    };
  }

  get current(): CatalogState {
    return this.feed?.current ?? this.builtIn;
  }

  onChange(listener: Listener): void {
    this.listeners.push(listener);
  }

  /** Only for a version that the catalog service has named. */
  loadModels(version: number, part: ModelPart, signal?: AbortSignal): Promise<Partial<ModelSet>> {
    return (this.feed as CatalogFeed).loadModels(version, part, signal);
  }

  adopt(feed: CatalogFeed): void {
    const announce: Listener = (current, previous) => {
      for (const listener of this.listeners) listener(current, previous);
    };
    this.feed = feed;
    feed.onChange(announce);
    announce(feed.current, this.builtIn);
  }
}
