import { fork } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { FlowsieveError } from '@flowsieve/errors';
import type { JobProgress } from '@flowsieve/proto/trainer';
import type { Host } from '@flowsieve/runtime';
import pLimit from 'p-limit';
import type { JobInput, JOBS } from './work.ts';
import type { JobName, WorkerMessage } from './worker.ts';

export type JobResult<Name extends JobName> = Awaited<ReturnType<(typeof JOBS)[Name]>>;

/** The build puts it beside the bundle. */
const WORKER = 'trainer-worker.cjs';

/** Runs jobs one at a time, each in a new process, which gives all its memory back. */
export class Workshop {
  /** Undefined while it is idle. */
  progress: JobProgress | undefined;
  private readonly host: Host;
  private readonly inTurn = pLimit(1);

  constructor(host: Host) {
    this.host = host;
  }

  run<Name extends JobName>(name: Name, input: JobInput): Promise<JobResult<Name>> {
    return this.inTurn(() => this.fork(name, input).finally(() => (this.progress = undefined))) as Promise<
      JobResult<Name>
    >;
  }

  private fork(name: JobName, input: JobInput): Promise<unknown> {
    this.progress = { fraction: 0, step: 'starting' };
    const worker = fork(fileURLToPath(new URL(WORKER, import.meta.url)), {
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
      signal: this.host.stopping,
    });
    this.host.log.info({ job: name, flows: input.flows.length, worker: worker.pid }, 'started a job');
    return new Promise((resolve, reject) => {
      worker.on('message', (message: WorkerMessage) => {
        if ('progress' in message) this.progress = message.progress;
        else if ('result' in message) resolve(message.result);
        else reject(new FlowsieveError('precondition', message.error));
      });
      worker.on('error', reject).on('close', (status, signal) => {
        const hint = signal === 'SIGKILL' ? ', as when memory runs out' : '';
        reject(
          new FlowsieveError('unavailable', `the worker ended with ${signal ?? `status ${String(status)}`}${hint}`),
        );
      });
      worker.send({ name, input });
    }).finally(() => worker.kill());
  }
}
