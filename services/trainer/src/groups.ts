import type { Application } from '@flowsieve/catalog';
import type { Discovery } from '@flowsieve/discovery';
import { FlowsieveError } from '@flowsieve/errors';
import type { OptOuts } from '@flowsieve/usage/opt-outs';
import type { Workshop } from './jobs/workshop.ts';
import type { Snapshot } from './learner.ts';
import type { KeptFlow } from './sample/kept-flow.ts';
import type { Sample } from './sample/sample.ts';

/** A list stands this long, so that its ids can be accepted and a reader cannot keep the trainer busy. */
const LIST_MILLISECONDS = 15 * 60_000;
/** A list is made anew sooner if the unknown flows have grown by this factor. */
const GROWTH = 1.5;

interface Listing {
  discovery: Discovery;
  /** The ids of each group's flows. */
  members: Map<string, string[]>;
  madeAt: number;
}

/** The groups among the sample's unknown flows. They are found when someone asks. */
export class Groups {
  private readonly sample: Sample;
  private readonly snapshot: Snapshot;
  private readonly workshop: Workshop;
  private readonly optOuts: OptOuts;
  private listing: Listing | undefined;
  private making: Promise<Listing> | undefined;

  constructor(sample: Sample, snapshot: Snapshot, workshop: Workshop, optOuts: OptOuts) {
    this.optOuts = optOuts;
    this.sample = sample;
    this.snapshot = snapshot;
    this.workshop = workshop;
  }

  async list(): Promise<Discovery> {
    let { listing } = this;
    if (!listing || this.isStale(listing))
      listing = this.listing = await (this.making ??= this.make().finally(() => (this.making = undefined)));
    const { discovery, members } = listing;
    return { ...discovery, groups: discovery.groups.filter(({ id }) => members.has(id)) };
  }

  /** Those that are still in the sample. */
  flowsOf(group: string): KeptFlow[] {
    const ids = this.listing?.members.get(group);
    if (!ids)
      throw new FlowsieveError('not-found', `the latest list has no group ${JSON.stringify(group.slice(0, 80))}`);
    return ids.flatMap((id) => this.sample.get(id) ?? []).filter(hasNoApplication);
  }

  accept(group: string, { service, id }: Pick<Application, 'service' | 'id'>): void {
    for (const flow of this.flowsOf(group)) this.sample.put({ ...flow, service, application: id });
    this.listing?.members.delete(group);
  }

  /** For when flows have been withdrawn, whose figures the list would still show. */
  forget(): void {
    this.listing = undefined;
  }

  private isStale({ madeAt, discovery }: Listing): boolean {
    const unknown = this.sample.flows().filter(hasNoApplication).length;
    return Date.now() - madeAt > LIST_MILLISECONDS || unknown > GROWTH * discovery.unknown_flows;
  }

  private async make(): Promise<Listing> {
    const input = await this.snapshot();
    const flows = input.flows.filter(hasNoApplication);
    const { discovery, members } = await this.workshop.run('group', { ...input, flows });
    if (flows.some(({ subscriber, start }) => this.optOuts.withholds(subscriber, start))) return this.make();
    const ids = [...members].map(([group, rows]) => [group, rows.map((row) => flows[row].id)] as const);
    return { discovery, members: new Map(ids), madeAt: Date.now() };
  }
}

function hasNoApplication({ application }: KeptFlow): boolean {
  return application === null;
}
