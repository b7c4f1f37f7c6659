import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Namespace } from './network.ts';

const POLL_MILLISECONDS = 20;
const PATIENCE_MILLISECONDS = 60_000;

/** Like vitest's `poll`, which the benchmarks do not have. */
export async function until(what: string, isDone: () => boolean | Promise<boolean>): Promise<void> {
  const deadline = performance.now() + PATIENCE_MILLISECONDS;
  while (!(await isDone())) {
    if (performance.now() > deadline) throw new Error(`gave up waiting until ${what}`);
    await sleep(POLL_MILLISECONDS);
  }
}

/** A process in a namespace. It dies with this one. */
export class Program {
  stdout = '';
  stderr = '';
  /** With the exit code, or null after a signal. */
  readonly ended: Promise<number | null>;
  private readonly child: ChildProcess;

  constructor(namespace: Namespace, command: string[]) {
    namespace.enter();
    this.child = spawn('setpriv', ['--pdeathsig', 'KILL', ...command], { stdio: ['ignore', 'pipe', 'pipe'] });
    for (const name of ['stdout', 'stderr'] as const) {
      this.child[name]?.on('data', (chunk) => (this[name] += String(chunk)));
    }
    this.ended = once(this.child, 'close').then(([code]) => code as number | null);
  }

  /** Fails with what the process said, if it ends first. */
  until(what: string, isDone: () => boolean | Promise<boolean>): Promise<void> {
    return until(what, () => {
      if (this.child.exitCode !== null) throw new Error(`ended before ${what}: ${this.stderr}`);
      return isDone();
    });
  }

  /** libpcap's last step is to bind its socket to every protocol, which is 3. */
  untilCapturing(): Promise<void> {
    return this.until('it captures', () => /^\S+ +\d+ +\d+ +0003 /m.test(this.proc('net/packet')));
  }

  /** One of its files under /proc. */
  proc(name: string): string {
    return readFileSync(`/proc/${this.child.pid}/${name}`, 'utf8');
  }

  stop(signal: NodeJS.Signals = 'SIGTERM'): Promise<number | null> {
    this.child.kill(signal);
    return this.ended;
  }
}
