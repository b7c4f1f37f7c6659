import { setTimeout as sleep } from 'node:timers/promises';
import { FlowsieveError } from '@flowsieve/errors';
import type { ModelSet } from '@flowsieve/models';
import { CatalogServiceService, WatchCatalogResponse } from '@flowsieve/proto/catalog';
import { DownloadModelsResponse, ModelServiceService, type ModelVersion } from '@flowsieve/proto/models';
import type { RpcClient } from '@flowsieve/rpc';
import { DiskCache } from './disk-cache.ts';
import { decodePart, type ModelPart } from './model-client.ts';
import { applyUpdate, asUpdate, type CatalogState, type FeedState } from './state.ts';

interface FeedOptions {
  /** Gives up the wait for the first copy. */
  signal?: AbortSignal;
  /** Keeps the last copy and its models, to start from while the catalog is out of reach. For one feed only. */
  cacheDirectory?: string;
  /** Hears of each failure that the feed works around, once until its cause changes. */
  onProblem?: (error: Error) => void;
}

type Listener = (current: CatalogState, previous: CatalogState) => void;

const FIRST_RETRY_MS = 100;
const LAST_RETRY_MS = 3000;
/** How long a start waits for a silent catalog before it takes the cached copy. */
const CACHE_AFTER_MS = 2000;
const STATE_FILE = 'state';
const MODELS_FILE = 'models';
/** gRPC's PERMISSION_DENIED and UNAUTHENTICATED. Waiting does not mend a wrong token. */
const REFUSALS = new Set<unknown>([7, 16]);

/** A running service's copy of the catalog, the promoted models' summary and the probes. */
export class CatalogFeed {
  isConnected = false;
  private readonly client: RpcClient;
  private readonly cache: DiskCache | undefined;
  private readonly onProblem: FeedOptions['onProblem'];
  private readonly listeners = new Set<Listener>();
  private readonly closing = new AbortController();
  private state: FeedState | undefined;
  /** The set whose files are in the cache. The cached state names it, even while a newer one is on its way. */
  private cachedModels: ModelVersion | undefined;
  private lastProblem: string | undefined;

  private constructor(client: RpcClient, { cacheDirectory, onProblem }: FeedOptions) {
    this.client = client;
    this.onProblem = onProblem;
    this.cache = cacheDirectory === undefined ? undefined : new DiskCache(cacheDirectory, this.report);
  }

  /** Waits for the first copy for as long as it takes, unless the token is refused. */
  static async connect(client: RpcClient, options: FeedOptions = {}): Promise<CatalogFeed> {
    const feed = new CatalogFeed(client, options);
    try {
      await feed.start(options.signal);
      return feed;
    } catch (error) {
      await feed.close();
      throw error;
    }
  }

  get current(): CatalogState {
    return this.state as FeedState;
  }

  /** Returns the function that removes the listener. It may also be called when a new connection changed nothing. */
  onChange(listener: Listener): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  /** Waits while the catalog is away, until `signal` aborts or the feed closes. */
  loadModels(version: number, part: 'all' | 'service', signal?: AbortSignal): Promise<ModelSet>;
  /** `applications` is empty if the service has no model. */
  loadModels(version: number, part: ModelPart, signal?: AbortSignal): Promise<Omit<ModelSet, 'service'>>;
  async loadModels(version: number, part: ModelPart, signal?: AbortSignal): Promise<Omit<ModelSet, 'service'>> {
    const { models } = this.current;
    if (!this.cache || version !== models.version) return decodePart(await this.download(version, part, signal), part);
    const prefix = `${MODELS_FILE}.${encodeURIComponent(models.digest)}.`;
    const name = prefix + (typeof part === 'string' ? part : `application.${encodeURIComponent(part.application)}`);
    const cached = await this.cache.read(name);
    const response = cached ? DownloadModelsResponse.decode(cached) : await this.download(version, part, signal);
    // Decoded first: a set that this release cannot read must not replace the cached one.
    const decoded = decodePart(response, part);
    if (models !== this.current.models) return decoded;
    if (!cached) this.cache.write(name, DownloadModelsResponse.encode(response).finish());
    this.cachedModels = models;
    this.saveState();
    this.cache.remove((file) => file.startsWith(MODELS_FILE) && !file.startsWith(prefix));
    return decoded;
  }

  /** Leaves the client open. */
  async close(): Promise<void> {
    this.closing.abort();
    await this.cache?.flush();
  }

  private async start(signal: AbortSignal | undefined): Promise<void> {
    const cached = await this.cache?.read(STATE_FILE);
    this.state = cached && applyUpdate(undefined, WatchCatalogResponse.decode(cached));
    this.cachedModels = this.state?.models;
    signal?.throwIfAborted();
    await new Promise<void>((resolve, reject) => {
      const giveUp = (): void => {
        reject(signal?.reason as Error);
      };
      signal?.addEventListener('abort', giveUp, { signal: this.closing.signal });
      if (cached) setTimeout(resolve, CACHE_AFTER_MS).unref();
      void this.follow((error) => {
        if (this.state) resolve();
        else if (error && !isPassing(error)) reject(error);
      });
    });
  }

  private async follow(onOutcome: (error?: Error) => void): Promise<void> {
    const { signal } = this.closing;
    const calls = this.client.calls(CatalogServiceService);
    for (let failures = 0; !signal.aborted; failures++) {
      try {
        for await (const update of calls.watchCatalog({ changesOnly: false }, { signal })) {
          this.apply(update);
          failures = 0;
          onOutcome();
        }
      } catch (error) {
        if (this.state || isPassing(error)) this.report(error as Error);
        onOutcome(error as Error);
      }
      this.isConnected = false;
      await backOff(failures, signal).catch(() => undefined);
    }
  }

  private apply(update: WatchCatalogResponse): void {
    const previous = this.state;
    const current = (this.state = applyUpdate(previous, update));
    this.isConnected = true;
    this.lastProblem = undefined;
    this.saveState();
    for (const listener of this.listeners) {
      try {
        listener(current, previous ?? current);
      } catch (error) {
        this.report(error as Error);
      }
    }
  }

  private saveState(): void {
    if (!this.cache || !this.state) return;
    const state = { ...this.state, models: this.cachedModels ?? this.state.models };
    this.cache.write(STATE_FILE, WatchCatalogResponse.encode(asUpdate(state)).finish());
  }

  private async download(version: number, part: ModelPart, abort?: AbortSignal): Promise<DownloadModelsResponse> {
    const signal = AbortSignal.any(abort ? [abort, this.closing.signal] : [this.closing.signal]);
    const request = {
      version,
      serviceModel: part === 'service' || undefined,
      applicationModel: typeof part === 'string' ? undefined : part.application,
    };
    for (let failures = 0; ; failures++) {
      try {
        return await this.client.calls(ModelServiceService).downloadModels(request, { signal });
      } catch (error) {
        signal.throwIfAborted();
        if (!isPassing(error)) throw error;
        this.report(error as Error);
        await backOff(failures, signal);
      }
    }
  }

  private readonly report = (error: Error): void => {
    if (error.message !== this.lastProblem) this.onProblem?.(error);
    this.lastProblem = error.message;
  };
}

function isPassing(error: unknown): boolean {
  if (!(error instanceof FlowsieveError) || !['unavailable', 'limit'].includes(error.code)) return false;
  return !REFUSALS.has((error.cause as { code?: unknown } | undefined)?.code);
}

/** Jittered, so that thousands of gateways do not return at the same instant. */
function backOff(failures: number, signal: AbortSignal): Promise<void> {
  const longest = Math.min(LAST_RETRY_MS, FIRST_RETRY_MS * 2 ** failures);
  return sleep(longest * (0.5 + Math.random() / 2), undefined, { signal });
}
