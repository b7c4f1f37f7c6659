import type { Database, Queryable } from '@flowsieve/database';
import type { ModelVersion } from '@flowsieve/proto/models';
import { exclusively } from './migrations.ts';
import { readPromoted } from './model-versions.ts';
import { noProbes, type ProbeList, readProbes } from './probe-list.ts';
import { EMPTY_SNAPSHOT, readNewest, type Snapshot } from './snapshot.ts';

/** Polling, unlike LISTEN, works through a connection pooler and misses nothing across a failover. */
const POLL_MS = 1000;

/** One small row that differs after any change. */
const STAMP_QUERY = `select concat_ws(' ',
  (select revision || digest from catalog_revisions order by revision desc limit 1),
  (select position || '/' || version from model_promotions order by position desc limit 1),
  (select max(change) from probes)) as stamp`;

/** Each part stays the same object until it changes. */
export interface StoreState {
  snapshot: Snapshot;
  models: ModelVersion | undefined;
  probes: ProbeList;
}

/** This process's copy of what the database holds. It stays readable while the database is away. */
export class Replica {
  readonly database: Database;
  current: StoreState = { snapshot: EMPTY_SNAPSHOT, models: undefined, probes: noProbes() };
  isInTouch = true;
  private readonly onProblem: (error: Error) => void;
  /** Not an emitter, which searches its list for each of many thousand gateways. */
  private readonly waiting = new Set<() => void>();
  private written: Snapshot | undefined;
  private stamp: string | undefined;
  private running: Promise<unknown> = Promise.resolve();
  private queued: Promise<void> | undefined;
  private timer: NodeJS.Timeout | undefined;

  constructor(database: Database, onProblem: (error: Error) => void) {
    this.database = database;
    this.onProblem = onProblem;
  }

  async start(): Promise<void> {
    await this.read();
    this.timer = setInterval(() => void this.refresh(), POLL_MS).unref();
  }

  async stop(): Promise<void> {
    clearInterval(this.timer);
    await this.running;
  }

  /** With every change that any replica had made before the call, if the database can be reached. */
  async fresh(): Promise<StoreState> {
    if (this.isInTouch) await this.refresh();
    return this.current;
  }

  /** `snapshotOf` gives a revision that the work has stored, which then need not be read back and checked again. */
  async write<Result>(
    work: (transaction: Queryable) => Promise<Result>,
    snapshotOf?: (result: Result) => Snapshot,
  ): Promise<Result> {
    const result = await exclusively(this.database, work);
    this.written = snapshotOf?.(result);
    await this.refresh();
    return result;
  }

  /** The present state, and then each later one. A slow reader skips to the newest. */
  async *watch(signal: AbortSignal): AsyncGenerator<StoreState> {
    for (let sent: StoreState | undefined; !signal.aborted;) {
      if (sent === this.current) await this.nextChange(signal);
      else yield (sent = this.current);
    }
  }

  private nextChange(signal: AbortSignal): Promise<void> {
    return new Promise((resolve) => {
      const wake = (): void => {
        this.waiting.delete(wake);
        signal.removeEventListener('abort', wake);
        resolve();
      };
      this.waiting.add(wake);
      signal.addEventListener('abort', wake);
    });
  }

  /** A read that is under way may have missed the caller's change, so callers share the one after it. */
  private refresh(): Promise<void> {
    this.queued ??= this.running.then(async () => {
      this.queued = undefined;
      try {
        await this.read();
        this.isInTouch = true;
      } catch (error) {
        if (this.isInTouch) this.onProblem(error as Error);
        this.isInTouch = false;
      }
    });
    return (this.running = this.queued);
  }

  private async read(): Promise<void> {
    const { written } = this;
    this.written = undefined;
    const [{ stamp }] = await this.database.query<{ stamp: string }>(STAMP_QUERY);
    if (stamp === this.stamp && this.isInTouch) return;
    const old = this.current;
    const promoted = await readPromoted(this.database);
    const isSameSet = promoted?.version === old.models?.version && promoted?.digest === old.models?.digest;
    this.current = {
      snapshot: await readNewest(this.database, written ?? old.snapshot),
      models: isSameSet ? old.models : promoted,
      // What comes back after an outage may be a backup, with another history.
      probes: await readProbes(this.database, this.isInTouch ? old.probes : noProbes()),
    };
    this.stamp = stamp;
    for (const wake of this.waiting) wake();
  }
}
