import { runsWithin } from '@flowsieve/bus';
import { applicationPath, type Catalog, OTHER_APPLICATION } from '@flowsieve/catalog';
import { isUnknown } from '@flowsieve/discovery';
import type { CarriedFlow, FlowBatch } from '@flowsieve/reports';
import { isLearnable, labelByRule, Random } from '@flowsieve/training';
import type { OptOuts } from '@flowsieve/usage/opt-outs';
import type { TrainerSettings } from '../settings.ts';
import { idOf, type KeptFlow, labelOf, packWindows } from './kept-flow.ts';
import { Sample } from './sample.ts';

const DAY_MILLISECONDS = 86_400_000;
/** The embedded database runs on the event loop, so each statement is short. */
const IDS_PER_WRITE = 500;

type Policy = Pick<TrainerSettings, 'trainingFlows' | 'trainingRetentionDays' | 'learnSensitive'>;

/** Decides which flows the sample may hold, and notes what has yet to be stored. */
export class Collector {
  readonly sample: Sample;
  private readonly policy: Policy;
  private readonly optOuts: OptOuts;
  /** The ids that may have a row. A flow that comes and goes between two saves never gets one. */
  private readonly stored: Set<string>;
  private changed = new Set<string>();

  constructor(policy: Policy, optOuts: OptOuts, stored: readonly KeptFlow[]) {
    this.policy = policy;
    this.optOuts = optOuts;
    this.stored = new Set(stored.map(({ id }) => id));
    this.sample = new Sample(policy.trainingFlows, new Random(0), (id) => {
      if (this.sample.get(id) || this.stored.has(id)) this.changed.add(id);
      else this.changed.delete(id);
    });
    for (const flow of stored) this.sample.put(flow);
    for (const { id } of this.sample.flows()) this.changed.delete(id);
  }

  add(batches: readonly FlowBatch[]): void {
    const now = Date.now();
    for (const { scope, service, flows } of batches) {
      const isPrivate = service?.sensitive && !this.policy.learnSensitive;
      for (const flow of flows) {
        if (isPrivate) this.sample.remove(idOf(flow.report));
        else this.offer(flow, scope, now);
      }
    }
  }

  /** Drops what is too old, opted out, sensitive or no longer in the catalog. */
  purge({ services, applications }: Catalog): void {
    const { learnSensitive, trainingRetentionDays } = this.policy;
    const allowed = new Set(services.filter(({ sensitive }) => learnSensitive || !sensitive).map(({ id }) => id));
    const labels = new Set([
      '',
      ...allowed,
      ...applications.filter(({ service }) => allowed.has(service)).map(applicationPath),
    ]);
    const oldest = Date.now() - trainingRetentionDays * DAY_MILLISECONDS;
    this.sample.removeWhere(
      (flow) =>
        flow.keptAt < oldest || !labels.has(labelOf(flow)) || this.optOuts.withholds(flow.subscriber, flow.start),
    );
  }

  /** Hands `write` the ids that have changed, a few at a time. If it throws, they come again. Calls must not overlap. */
  async save(write: (ids: string[]) => Promise<void>): Promise<void> {
    for (const part of runsWithin([...this.changed], IDS_PER_WRITE, () => 1)) {
      const ids = part.filter((id) => this.changed.delete(id));
      for (const id of ids) this.stored.add(id);
      try {
        await write(ids);
      } catch (error) {
        // First again, or through an outage ever more ids would be taken for stored.
        this.changed = new Set([...ids, ...this.changed]);
        throw error;
      }
      for (const id of ids) if (!this.sample.get(id) && !this.changed.has(id)) this.stored.delete(id);
    }
  }

  /** A long flow may be recognised after it was kept. */
  private dropIfUnknown(id: string): void {
    if (this.sample.get(id)?.application === null) this.sample.remove(id);
  }

  private offer(flow: CarriedFlow, scope: string, now: number): void {
    const { report } = flow;
    if (report.kind === 'early') return;
    if (!isLearnable(flow)) {
      if (flow.application !== null && flow.application !== OTHER_APPLICATION) this.dropIfUnknown(idOf(report));
      return;
    }
    const subscriber = report.subscriber ?? scope;
    const label = labelByRule(report);
    if ((!label && !isUnknown(flow)) || this.optOuts.withholds(subscriber, report.start)) return;
    const id = idOf(report);
    const before = this.sample.get(id);
    // A repeat, or overtaken by a later report.
    if (before && report.end <= before.end) return;
    // A group that was accepted keeps its label, unless a rule knows the application.
    const known = before?.application && !label?.application ? before : label;
    this.sample.put({
      id,
      scope,
      subscriber,
      service: known?.service ?? null,
      application: known?.application ?? null,
      start: report.start,
      end: report.end,
      bytesUp: report.bytesUp + (before?.bytesUp ?? 0),
      bytesDown: report.bytesDown + (before?.bytesDown ?? 0),
      keptAt: now,
      windows: packWindows(flow),
    });
  }
}
