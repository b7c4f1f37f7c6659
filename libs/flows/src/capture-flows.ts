import type { RuleSet } from '@flowsieve/catalog';
import { type ByteSource, type CaptureEnd, CaptureReader } from '@flowsieve/packets';
import type { FlowReport } from './flow-report.ts';
import { FlowTracker } from './flow-tracker.ts';
import { PacedReader } from './paced-reader.ts';
import type { TrackerCounters, TrackerOptions } from './tracker-options.ts';

/** Small enough to die young in the garbage collector. */
const SETTLED_BATCH = 512;
/** Large enough that each of the application models gets a batch worth its call. */
const UNSETTLED_BATCH = 4096;
/** How long reports wait for a batch to fill: when someone waits for verdicts, and when not. */
const VERDICT_WAIT_MILLISECONDS = 10;
const MAX_WAIT_MILLISECONDS = 1000;
/** How often a quiet source lets the clock move on. */
const QUIET_MILLISECONDS = 250;

export interface CaptureSummary extends CaptureEnd {
  counters: TrackerCounters;
}

export type OnReports = (reports: FlowReport[]) => Promise<void> | void;

/** Reads captures, one after another, into batches of reports. */
export interface ReportReader {
  /** If the capture is damaged, what came before the damage is still delivered, and then the error is thrown. */
  read(source: ByteSource, onReports: OnReports): Promise<CaptureSummary>;
}

export interface ReadingOptions extends TrackerOptions {
  /** The source is a live one, so time passes, and flows end, while it is quiet. */
  live?: boolean;
  /** The sources are files, which never pause, so only full batches go out, and in the same order on every run. */
  stored?: boolean;
  /** Plays a file at its own pace, as live traffic. */
  paced?: boolean;
  /** Cuts a paced file's pause short. */
  signal?: AbortSignal;
}

/** Reports each flow when it ends and, with a `schedule`, while it lasts. */
export class CaptureFlows implements ReportReader {
  private readonly reader = new CaptureReader();
  private readonly options: ReadingOptions;
  private readonly tracker: FlowTracker;
  private readonly maxWait: number;
  private emptiedAt = 0;

  constructor(options: ReadingOptions) {
    this.options = options;
    this.tracker = new FlowTracker(options);
    this.maxWait = options.schedule ? VERDICT_WAIT_MILLISECONDS : options.stored ? Infinity : MAX_WAIT_MILLISECONDS;
  }

  /** Of the capture that is being read. */
  get counters(): TrackerCounters {
    return this.tracker.counters;
  }

  get flowsInProgress(): number {
    return this.tracker.flowsInProgress;
  }

  /** Flows that have matched a rule already keep it. */
  setRules(rules: RuleSet): void {
    this.tracker.setRules(rules);
  }

  async read(source: ByteSource, onReports: OnReports): Promise<CaptureSummary> {
    const { tracker, counters } = this;
    const { live, paced, signal } = this.options;
    const wait = <Result>(pending: Promise<Result>): Promise<Result> => this.waitFor(pending, onReports);
    const reader = paced ? new PacedReader(this.reader, wait, signal) : this.reader;
    const watched = live
      ? ({ read: (...call) => wait(source.read(...call)), close: () => source.close() } satisfies ByteSource)
      : source;
    this.emptiedAt = performance.now();
    try {
      const end = await reader.read(watched, tracker.intake.addFrame, () =>
        this.deliver(onReports, performance.now() - this.emptiedAt > this.maxWait),
      );
      return { ...end, counters };
    } finally {
      while (tracker.drain()) await this.deliver(onReports, false);
      tracker.reset();
      await this.deliver(onReports, true);
    }
  }

  private async deliver(onReports: OnReports, all: boolean): Promise<void> {
    const { settled, unsettled } = this.tracker;
    this.tracker.intake.flush();
    if (all && settled.length + unsettled.length > 0) this.emptiedAt = performance.now();
    if (settled.length >= (all ? 1 : SETTLED_BATCH)) await onReports(settled.splice(0));
    if (unsettled.length >= (all ? 1 : UNSETTLED_BATCH)) await onReports(unsettled.splice(0));
  }

  /** While no packet comes, lets the clock run and delivers what falls due. */
  private async waitFor<Result>(pending: Promise<Result>, onReports: OnReports): Promise<Result> {
    const { tracker } = this;
    const state = { hasCome: false, wake: (): void => undefined };
    const come = (): void => {
      state.hasCome = true;
      state.wake();
    };
    pending.then(come, come);
    for (let since = performance.now(); ;) {
      const pause =
        tracker.settled.length + tracker.unsettled.length > 0
          ? Math.min(this.maxWait, QUIET_MILLISECONDS)
          : QUIET_MILLISECONDS;
      let timer: NodeJS.Timeout | undefined;
      if (!state.hasCome) await new Promise<void>((wake) => (timer = setTimeout((state.wake = wake), pause)));
      clearTimeout(timer);
      if (state.hasCome) return pending;
      const now = performance.now();
      tracker.idle((now - since) * 1000);
      since = now;
      await this.deliver(onReports, true);
    }
  }
}
