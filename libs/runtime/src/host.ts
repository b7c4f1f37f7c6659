import { retry } from '@flowsieve/bus';
import type { Logger } from 'pino';
import type { Metrics } from './metrics.ts';

const WARNING_PAUSE_MILLISECONDS = 10_000;

/** What the services of one process share. */
export interface Lifecycle {
  metrics: Metrics;
  stopping: AbortSignal;
  stopSteps: (() => unknown)[];
  readinessChecks: Map<string, () => boolean>;
  /** Stops the process, with an error if there is one. */
  end(error?: unknown): void;
}

/** The process, as one service sees it. */
export class Host {
  readonly log: Logger;
  readonly metrics: Metrics;
  /** Aborts on SIGTERM, before the stop steps run. */
  readonly stopping: AbortSignal;
  /** Says that the service has no more work, as at the end of a file. */
  readonly finish: () => void;
  private readonly lifecycle: Lifecycle;
  private readonly warnedAt = new Map<string, number>();

  constructor(lifecycle: Lifecycle, log: Logger, finish: () => void) {
    this.lifecycle = lifecycle;
    this.log = log;
    this.metrics = lifecycle.metrics;
    this.stopping = lifecycle.stopping;
    this.finish = finish;
  }

  /** For another service in the same process. */
  child(service: string, finish: () => void = this.finish): Host {
    return new Host(this.lifecycle, this.log.child({ part: service }), finish);
  }

  /** Steps run one by one, the last added first, so what was opened first closes last. */
  onStop(step: () => unknown): void {
    this.lifecycle.stopSteps.push(step);
  }

  /** `/readyz` fails, and names `what`, while `check` does. Liveness never depends on another server. */
  readyWhen(what: string, check: () => boolean): void {
    this.lifecycle.readinessChecks.set(what, check);
  }

  /** Ends the process with an error, after the stop steps. */
  readonly fail = (error: unknown): void => {
    this.lifecycle.end(error);
  };

  /** Logs each message at most once in ten seconds. Count the event in a metric too. */
  warn(message: string, fields: object = {}): void {
    const now = performance.now();
    if (now - (this.warnedAt.get(message) ?? -Infinity) < WARNING_PAUSE_MILLISECONDS) return;
    this.warnedAt.set(message, now);
    this.log.warn(fields, message);
  }

  /** Tries until it works, with a warning. Throws if the process stops first, or for a failure that will not pass. */
  persist<Result>(what: string, attempt: () => Promise<Result>, willPass?: (error: Error) => boolean): Promise<Result> {
    return retry(attempt, this.stopping, (error) => {
      if (willPass && !willPass(error)) throw error;
      this.warn(`could not ${what}; will try again`, { cause: error.message });
    });
  }
}
