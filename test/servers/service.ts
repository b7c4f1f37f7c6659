import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';

const FLOWSIEVE = fileURLToPath(new URL('../../services/cli/bin/flowsieve.cjs', import.meta.url));
const children = new Set<ChildProcess>();
process.on('exit', () => {
  for (const child of children) child.kill('SIGKILL');
});

/** `flowsieve serve NAME`, or `flowsieve up`, as a process of its own, on free ports unless the flags name others. */
export class ServiceProcess {
  readonly name: string;
  /** Of its gRPC API, if it has one. It stays the same across restarts. */
  address = '';
  /** Standard error, over all its runs. */
  log = '';
  /** With the exit code, or null after a signal. */
  ended: Promise<number | null> = Promise.resolve(null);
  private readonly flags: readonly string[];
  private statusAddress = '';
  private child: ChildProcess | undefined;

  constructor(name: string, flags: readonly string[]) {
    this.name = name;
    this.flags = flags;
  }

  get pid(): number | undefined {
    return this.child?.pid;
  }

  /** Resolves once it has logged its start, and fails with its log if it ends first. */
  start(): Promise<this> {
    const ports = { FLOWSIEVE_LISTEN: this.address || '127.0.0.1:0', FLOWSIEVE_METRICS_LISTEN: '127.0.0.1:0' };
    const child = spawn(
      process.execPath,
      [FLOWSIEVE, ...(this.name === 'up' ? [] : ['serve']), this.name, ...this.flags],
      {
        env: { ...process.env, NODE_ENV: 'production', ...ports },
        stdio: ['ignore', 'ignore', 'pipe'],
      },
    );
    children.add((this.child = child));
    this.ended = once(child, 'close').then(([code]) => {
      children.delete(child);
      return code as number | null;
    });
    return new Promise((resolve, reject) => {
      createInterface(child.stderr).on('line', (line) => {
        this.log += `${line}\n`;
        const { msg, address } = (line.startsWith('{') ? JSON.parse(line) : {}) as { msg?: string; address: string };
        if (msg === 'serving metrics') this.statusAddress = address;
        if (msg === 'serving gRPC') this.address = address;
        if (msg === 'started') resolve(this);
      });
      void this.ended.then((code) => {
        reject(new Error(`${this.name} ended with ${code}:\n${this.log}`));
      });
    });
  }

  stop(signal: NodeJS.Signals = 'SIGTERM'): Promise<number | null> {
    this.child?.kill(signal);
    return this.ended;
  }

  /** Asks for /readyz, /livez or /metrics. */
  get(path: string): Promise<Response> {
    return fetch(`http://${this.statusAddress}${path}`);
  }

  /** The sum of the samples whose name and labels start with this, such as `flowsieve_dead_letters_total`. */
  async metric(start: string): Promise<number> {
    const lines = (await (await this.get('/metrics')).text()).split('\n').filter((line) => line.startsWith(start));
    if (lines.length === 0) throw new Error(`${this.name} has no metric ${start}`);
    return lines.reduce((sum, line) => sum + Number(line.slice(line.lastIndexOf(' '))), 0);
  }
}
