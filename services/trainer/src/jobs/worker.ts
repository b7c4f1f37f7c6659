// Does one job in a process of its own, so that neither a long step nor a crash reaches the service.
import { constants, getPriority, setPriority } from 'node:os';
import type { JobProgress } from '@flowsieve/proto/trainer';
import { type JobInput, JOBS } from './work.ts';

export type JobName = keyof typeof JOBS;
export type WorkerMessage = { progress: JobProgress } | { result: unknown } | { error: string };

const PROGRESS_STEP = 0.01;

function send(message: WorkerMessage): void {
  process.send?.(message);
}

// Classifiers on the same machine come first.
setPriority(Math.max(getPriority(), constants.priority.PRIORITY_BELOW_NORMAL));
process.on('disconnect', () => process.exit());
process.once('message', ({ name, input }: { name: JobName; input: JobInput }) => {
  let told = -1;
  JOBS[name](input, (fraction, step) => {
    if (fraction < told + PROGRESS_STEP) return;
    told = fraction;
    send({ progress: { fraction, step } });
  }).then(
    (result) => {
      send({ result });
    },
    (error: unknown) => {
      send({ error: (error as Error).message });
    },
  );
});
