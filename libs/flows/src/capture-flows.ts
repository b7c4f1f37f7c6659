import { type ByteSource, type CaptureEnd, CaptureReader } from '@flowsieve/packets';
import type { FlowReport } from './flow-report.ts';
import { FlowTracker, TrackerCounters, type TrackerOptions } from './flow-tracker.ts';

/** Large enough to fill the models' batches, small enough to die young in the garbage collector. */
const BATCH_REPORTS = 1024;
/** How long a slow pipe's reports wait for a batch to fill. */
const MAX_WAIT_MILLISECONDS = 200;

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
    const counters = (tracker.counters = new TrackerCounters());
    let deliveredAt = Date.now();
    const deliverIfDue = (): Promise<void> | void => {
      const { length } = tracker.reports;
      if (length === 0 || (length < BATCH_REPORTS && Date.now() - deliveredAt < MAX_WAIT_MILLISECONDS)) return;
      deliveredAt = Date.now();
      return onReports(tracker.reports.splice(0));
    };
    try {
      const end = await this.reader.read(source, tracker.addFrame, deliverIfDue);
      return { ...end, counters };
    } finally {
      for (const reports of tracker.finish(BATCH_REPORTS)) await onReports(reports);
    }
  }
}
