import type { SampledLabel } from '@flowsieve/proto/trainer';
import type { Random } from '@flowsieve/training';
import { type KeptFlow, labelOf } from './kept-flow.ts';

/** Of one application. A subscriber's newer flows replace its own older ones. */
export const MAX_PER_SUBSCRIBER = 1000;
/** Unknown flows are many applications', so they get the room of several. */
const UNKNOWN_ROOM = 5;
/** Finding the largest of a hundred thousand subscribers is slow, but a few random flows nearly always hit a large one. */
const EVICTION_DRAWS = 8;

interface Entry {
  flow: KeptFlow;
  stratum: Stratum;
  /** In `stratum.entries`. */
  at: number;
}

/** The flows of one label. */
interface Stratum {
  room: number;
  entries: Entry[];
  /** The oldest first. */
  bySubscriber: Map<string, Set<Entry>>;
  scopeSizes: Map<string, number>;
}

/** A bounded set of flows. When it is full, the commonest label gives way, and there the busiest probe and subscriber. */
export class Sample {
  private readonly capacity: number;
  private readonly random: Random;
  private readonly onChange: (id: string) => void;
  private readonly entries = new Map<string, Entry>();
  private readonly strata = new Map<string, Stratum>();

  constructor(capacity: number, random: Random, onChange: (id: string) => void) {
    this.capacity = capacity;
    this.random = random;
    this.onChange = onChange;
  }

  get size(): number {
    return this.entries.size;
  }

  get unknownFlows(): number {
    return this.strata.get('')?.entries.length ?? 0;
  }

  get(id: string): KeptFlow | undefined {
    return this.entries.get(id)?.flow;
  }

  /** In the order of their arrival. */
  flows(): KeptFlow[] {
    return Array.from(this.entries.values(), ({ flow }) => flow);
  }

  labels(): SampledLabel[] {
    return [...this.strata]
      .filter(([label]) => label !== '')
      .map(([label, { entries, bySubscriber }]) => ({ label, flows: entries.length, subscribers: bySubscriber.size }))
      .sort((a, b) => b.flows - a.flows);
  }

  /** Replaces a flow with the same id. */
  put(flow: KeptFlow): void {
    this.remove(flow.id);
    const stratum = this.stratumOf(labelOf(flow));
    const entry = { flow, stratum, at: stratum.entries.length };
    const own = stratum.bySubscriber.get(flow.subscriber) ?? new Set();
    this.entries.set(flow.id, entry);
    stratum.entries.push(entry);
    stratum.bySubscriber.set(flow.subscriber, own.add(entry));
    stratum.scopeSizes.set(flow.scope, (stratum.scopeSizes.get(flow.scope) ?? 0) + 1);
    this.onChange(flow.id);
    if (own.size > stratum.room * MAX_PER_SUBSCRIBER) this.removeOldest(own);
    if (this.size > this.capacity) this.removeOldest(this.mostCrowded());
  }

  removeWhere(isUnwanted: (flow: KeptFlow) => boolean): void {
    for (const { flow } of this.entries.values()) if (isUnwanted(flow)) this.remove(flow.id);
  }

  remove(id: string): void {
    const entry = this.entries.get(id);
    if (!entry) return;
    const { flow, stratum, at } = entry;
    this.entries.delete(id);
    const last = stratum.entries.pop() as Entry;
    if (last !== entry) stratum.entries[(last.at = at)] = last;
    const own = stratum.bySubscriber.get(flow.subscriber);
    if (own?.delete(entry) && own.size === 0) stratum.bySubscriber.delete(flow.subscriber);
    const left = (stratum.scopeSizes.get(flow.scope) ?? 0) - 1;
    if (left > 0) stratum.scopeSizes.set(flow.scope, left);
    else stratum.scopeSizes.delete(flow.scope);
    if (stratum.entries.length === 0) this.strata.delete(labelOf(flow));
    this.onChange(id);
  }

  private removeOldest([oldest]: Set<Entry>): void {
    this.remove(oldest.flow.id);
  }

  private mostCrowded(): Set<Entry> {
    const { entries, bySubscriber, scopeSizes } = largest(
      this.strata.values(),
      (each) => each.entries.length / each.room,
    );
    const ownOf = ({ flow }: Entry): Set<Entry> => bySubscriber.get(flow.subscriber) as Set<Entry>;
    const drawn = Array.from({ length: EVICTION_DRAWS }, () => this.random.pick(entries));
    // The scope counts too, since a probe may name as many subscribers as it likes.
    return ownOf(largest(drawn, (entry) => (scopeSizes.get(entry.flow.scope) ?? 0) + ownOf(entry).size));
  }

  private stratumOf(label: string): Stratum {
    const stratum = this.strata.get(label) ?? {
      room: label === '' ? UNKNOWN_ROOM : 1,
      entries: [],
      bySubscriber: new Map(),
      scopeSizes: new Map(),
    };
    this.strata.set(label, stratum);
    return stratum;
  }
}

function largest<Item>(items: Iterable<Item>, sizeOf: (item: Item) => number): Item {
  let [best, most]: [Item | undefined, number] = [undefined, -1];
  for (const item of items) {
    const size = sizeOf(item);
    if (size <= most) continue;
    best = item;
    most = size;
  }
  return best as Item;
}
