import { type ByteSource, type CaptureEnd, CaptureReader } from '@flowsieve/packets';
import type { FlowReport } from './flow-report.ts';
import { FlowTracker } from './flow-tracker.ts';
import type { TrackerCounters, TrackerOptions } from './tracker-options.ts';

/** Small enough to die young in the garbage collector. */
const SETTLED_BATCH = 512;
/** Large enough that each of the application models gets a batch worth its call. */
const UNSETTLED_BATCH = 4096;
/** How long a slow pipe's reports wait for a batch to fill. */
const MAX_WAIT_MILLISECONDS = 1000;

export interface CaptureSummary extends CaptureEnd {
  counters: TrackerCounters;
}

export type OnReports = (reports: FlowReport[]) => Promise<void> | void;

/** Reads captures, one after another, into batches of reports. */
export interface ReportReader {
  /** If the capture is damaged, what came before the damage is still delivered, and then the error is thrown. */
  read(source: ByteSource, onReports: OnReports): Promise<CaptureSummary>;
}

/** Reports each flow when it ends. */
export class CaptureFlows implements ReportReader {
  private readonly reader = new CaptureReader();
  private readonly tracker: FlowTracker;

  constructor(options: TrackerOptions) {
    this.tracker = new FlowTracker(options);
  }

  async read(source: ByteSource, onReports: OnReports): Promise<CaptureSummary> {
    const { tracker } = this;
    const { counters, settled, unsettled } = tracker;
    let emptiedAt = Date.now();
    const deliver = async (all: boolean): Promise<void> => {
      tracker.flush();
      if (all) emptiedAt = Date.now();
      if (settled.length >= (all ? 1 : SETTLED_BATCH)) await onReports(settled.splice(0));
      if (unsettled.length >= (all ? 1 : UNSETTLED_BATCH)) await onReports(unsettled.splice(0));
    };
    try {
      const end = await this.reader.read(source, tracker.addFrame, () =>
        deliver(Date.now() - emptiedAt > MAX_WAIT_MILLISECONDS),
      );
      return { ...end, counters };
    } finally {
      while (tracker.drain()) await deliver(false);
      tracker.reset();
      await deliver(true);
    }
  }
}
