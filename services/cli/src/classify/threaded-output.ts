import { on } from 'node:events';
import { Worker } from 'node:worker_threads';
import { type PackedReports, packReports } from '@flowsieve/flows';
import type { FlowOutput, OutputSettings, Write } from './flow-output.ts';

/** Null asks the thread to finish. Each request is answered with its text. */
export type OutputRequest = { capture: string; reports: PackedReports } | null;

/** Lets reading go on while the thread starts, or works on a large batch. */
const MAX_UNANSWERED_BYTES = 8 << 20;
/** The thread holds one batch. V8 lets garbage pile up in step with a heap's limits, so these are far below its own. */
const HEAP_LIMITS = { maxYoungGenerationSizeMb: 12, maxOldGenerationSizeMb: 256 };

/** `openOutput` on a thread of its own, so that the models and the printer use a second core. */
export function openThreadedOutput(settings: OutputSettings, write: Write): FlowOutput {
  const worker = new Worker(new URL('output-thread.cjs', import.meta.url), {
    workerData: settings,
    resourceLimits: HEAP_LIMITS,
  });
  const answers = on(worker, 'message') as AsyncIterator<(Uint8Array | string)[], never>;
  // The process may end without `finish`, if no capture could be read.
  worker.unref();
  /** The size of each request. */
  const unanswered: number[] = [];
  const ask = async (request: OutputRequest, bytesToLeave: number): Promise<void> => {
    // Copied, not transferred: once one buffer has been detached, V8 checks at every read of any other.
    worker.postMessage(request);
    worker.ref();
    unanswered.push(request?.reports.numbers.byteLength ?? 0);
    while (unanswered.length > 0 && unanswered.reduce((sum, bytes) => sum + bytes) >= bytesToLeave) {
      await write((await answers.next()).value[0]);
      unanswered.shift();
    }
    worker.unref();
  };
  return {
    add: (capture, reports) => ask({ capture, reports: packReports(reports) }, MAX_UNANSWERED_BYTES),
    finish: () => ask(null, 0),
  };
}
