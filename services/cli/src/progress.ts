import { SingleBar } from 'cli-progress';

/** Quick work finishes without a bar flashing by. */
const QUIET_MILLISECONDS = 500;

/** A progress bar on standard error, shown only on a terminal and only once the work has taken a while. */
export class Progress {
  private readonly startedAt = performance.now();
  private readonly enabled: boolean;
  private bar: SingleBar | undefined;

  constructor(enabled: boolean = true) {
    this.enabled = enabled && process.stderr.isTTY;
  }

  /** `fraction` is of the whole job, and `step` says what is being done now. */
  readonly update = (fraction: number, step: string): void => {
    if (!this.enabled || performance.now() - this.startedAt < QUIET_MILLISECONDS) return;
    if (!this.bar) {
      const format = '{bar} {percentage}%  {eta_formatted} left  {step}';
      const look = { barsize: 30, barCompleteChar: '█', barIncompleteChar: '░' };
      // Leaves the terminal's modes alone, so that a kill needs no clean-up.
      this.bar = new SingleBar({ format, ...look, clearOnComplete: true, linewrap: true, etaBuffer: 1000 });
      this.bar.start(1, fraction, { step });
    }
    this.bar.update(fraction, { step });
  };

  /** Clears the line. A later update draws the bar again. */
  readonly clear = (): void => {
    this.bar?.stop();
    this.bar = undefined;
  };
}
