// The other end of `openThreadedOutput`.
import { on } from 'node:events';
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { unpackReports } from '@flowsieve/flows';
import { openOutput, type OutputSettings } from './classify/flow-output.ts';
import type { OutputRequest } from './classify/threaded-output.ts';

async function answerRequests(port: MessagePort): Promise<void> {
  const output = await openOutput(workerData as OutputSettings, (text) => {
    // Posting a view would copy all of its buffer.
    port.postMessage(typeof text === 'string' ? text : new Uint8Array(text));
  });
  for await (const [request] of on(port, 'message') as AsyncIterable<[OutputRequest]>) {
    await (request ? output.add(request.capture, unpackReports(request.reports)) : output.finish());
  }
}

if (parentPort) void answerRequests(parentPort);
