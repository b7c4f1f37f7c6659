import { on } from 'node:events';
import { Worker } from 'node:worker_threads';
import { type PackedReports, packReports } from '@flowsieve/flows';
import type { FlowOutput, OutputSettings, Write } from './flow-output.ts';

/** Null asks the thread to finish. Each request is answered with its text. */
export type OutputRequest = { capture: string; reports: PackedReports } | null;

/** Lets reading go on while the thread starts, or works on a large batch. */
const MAX_UNANSWERED = 48;

/** `openOutput` on a thread of its own, so that the models and the printer use a second core. */
export function openThreadedOutput(settings: OutputSettings, write: Write): FlowOutput {
  const worker = new Worker(new URL('output-thread.cjs', import.meta.url), { workerData: settings });
  const answers = on(worker, 'message') as AsyncIterator<(Uint8Array | string)[], never>;
  // The process may end without `finish`, if no capture could be read.
  worker.unref();
  let unanswered = 0;
  const ask = async (request: OutputRequest, mayLeave: number): Promise<void> => {
    // Copied, not transferred: once one buffer has been detached, V8 checks at every read of any other.
    worker.postMessage(request);
    worker.ref();
    for (unanswered++; unanswered > mayLeave; unanswered--) await write((await answers.next()).value[0]);
    worker.unref();
  };
  return {
    add: (capture, reports) => ask({ capture, reports: packReports(reports) }, MAX_UNANSWERED),
    finish: () => ask(null, 0),
  };
}
