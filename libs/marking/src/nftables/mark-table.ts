import { FlowsieveError } from '@flowsieve/errors';
import { applyChanges, type Change, createTable, type Element } from './commands.ts';
import type { Nftables } from './libnftables.ts';
import { offloadWarning } from './offload.ts';

/** Two for each flow. Far more than a home has open, and about 10 MB here and in the kernel. */
const MAX_ELEMENTS = 32_768;
/** The rest is a reserve, so that a flood of flows cannot cost a call its mark. */
const ORDINARY_SHARE = 0.75;
/** Fits the netlink buffer of an unprivileged container. */
const BATCH_ELEMENTS = 1024;
const RETRY_MILLISECONDS = 1000;
/** A firewall reload can turn offloading on at any time. */
const OFFLOAD_CHECK_MILLISECONDS = 300_000;

export interface MarkTableOptions {
  name: string;
  warn(message: string): void;
  /** Takes the time from the oldest change of each transaction until the kernel had it. */
  onCommit?(seconds: number): void;
  maxElements?: number;
}

class MarkTableCounters {
  transactions = 0;
  failures = 0;
  /** Changes that the kernel has taken. */
  changes = 0;
  /** Elements that found the table full. */
  refused = 0;
}

/** Our nftables table. Changes return at once, and reach the kernel in batches: as many as came during the last one. */
export class MarkTable {
  readonly counters = new MarkTableCounters();
  isBypassed = false;
  private readonly nftables: Nftables;
  private readonly options: MarkTableOptions;
  private readonly wanted = new Map<Element, number>();
  private readonly installed = new Map<Element, number>();
  /** With the time of the first change. */
  private readonly dirty = new Map<Element, number>();
  private work: Promise<void> = Promise.resolve();
  private isSyncQueued = false;
  private isFailing = false;
  private isClosed = false;
  private offloadTimer: NodeJS.Timeout | undefined;

  constructor(nftables: Nftables, options: MarkTableOptions) {
    this.nftables = nftables;
    this.options = options;
  }

  get size(): number {
    return this.installed.size;
  }

  get waiting(): number {
    return this.dirty.size;
  }

  async create(): Promise<void> {
    const { name } = this.options;
    const tables = await explained(
      this.nftables.run('list tables'),
      'marking needs the capability CAP_NET_ADMIN, or root',
    );
    if (tables.split('\n').includes(`table inet ${name}`)) {
      throw new FlowsieveError('unavailable', `the nftables table ${name} exists: is another probe marking here?`);
    }
    await explained(this.nftables.run(createTable(name)), 'marking needs Linux 5.12 and nftables 0.9.9, or later');
    await this.checkOffload();
    const check = (): void => {
      this.enqueue(() => this.checkOffload());
    };
    this.offloadTimer = setInterval(check, OFFLOAD_CHECK_MILLISECONDS).unref();
  }

  /** What packets get now, which is behind what was last asked for. */
  applied(element: Element): number | null {
    return this.installed.get(element) ?? null;
  }

  /** Sets all of the elements, or none if there is no room. */
  set(elements: readonly Element[], dscp: number, mayUseReserve: boolean = false): boolean {
    const { wanted } = this;
    const limit = (this.options.maxElements ?? MAX_ELEMENTS) * (mayUseReserve ? 1 : ORDINARY_SHARE);
    if (wanted.size + elements.length > limit && !elements.every((element) => wanted.has(element))) {
      this.counters.refused += elements.length;
      return false;
    }
    for (const element of elements) wanted.set(element, dscp);
    this.touch(elements);
    return true;
  }

  delete(elements: readonly Element[]): void {
    for (const element of elements) this.wanted.delete(element);
    this.touch(elements);
  }

  /** Removes the table. */
  async close(): Promise<void> {
    if (this.isClosed) return;
    this.isClosed = true;
    clearInterval(this.offloadTimer);
    await this.work;
    this.nftables.close();
    this.installed.clear();
  }

  private touch(elements: readonly Element[]): void {
    for (const element of elements) {
      if (this.wanted.get(element) === this.installed.get(element)) this.dirty.delete(element);
      else if (!this.dirty.has(element)) this.dirty.set(element, performance.now());
    }
    this.queueSync();
  }

  private queueSync(): void {
    if (this.isSyncQueued || this.dirty.size === 0) return;
    this.isSyncQueued = true;
    this.enqueue(() => this.sync());
  }

  private enqueue(step: () => Promise<void>): void {
    this.work = this.work.then(() => (this.isClosed ? undefined : step()));
  }

  private async sync(): Promise<void> {
    const changes: Change[] = [];
    let oldest = Infinity;
    for (const [element, since] of this.dirty) {
      oldest = Math.min(oldest, since);
      const change = { element, from: this.applied(element), to: this.wanted.get(element) ?? null };
      if (changes.push(change) === BATCH_ELEMENTS) break;
    }
    const resume = (): void => {
      this.isSyncQueued = false;
      this.queueSync();
    };
    try {
      if (changes.length > 0) await this.commit(changes, oldest);
      resume();
    } catch (error) {
      // The transaction changed nothing, and its elements are still dirty.
      this.fail(error);
      setTimeout(resume, RETRY_MILLISECONDS).unref();
    }
  }

  private async commit(changes: readonly Change[], since: number): Promise<void> {
    await this.nftables.run(applyChanges(this.options.name, changes));
    for (const { element, to } of changes) {
      if (to === null) this.installed.delete(element);
      else this.installed.set(element, to);
      this.dirty.delete(element);
    }
    // Some may have been changed again in the meantime.
    this.touch(changes.map(({ element }) => element));
    this.isFailing = false;
    this.counters.transactions++;
    this.counters.changes += changes.length;
    this.options.onCommit?.((performance.now() - since) / 1000);
  }

  private async checkOffload(): Promise<void> {
    try {
      const warning = await offloadWarning(this.nftables);
      if (warning && !this.isBypassed) this.options.warn(warning);
      this.isBypassed = warning !== undefined;
    } catch (error) {
      this.fail(error);
    }
  }

  private fail(error: unknown): void {
    this.counters.failures++;
    if (!this.isFailing) this.options.warn(`${(error as Error).message}; trying again`);
    this.isFailing = true;
  }
}

function explained(result: Promise<string>, likelyCause: string): Promise<string> {
  return result.catch((error: unknown) => {
    throw new FlowsieveError('unavailable', `${likelyCause} (${(error as Error).message})`, error);
  });
}
