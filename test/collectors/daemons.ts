import { execFileSync, spawn } from 'node:child_process';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { expect, onTestFinished } from 'vitest';

export const PATIENCE = { timeout: 90_000 };

export interface Daemon {
  /** Both streams, so far. */
  output(): string;
  /** With the exit code. */
  ended: Promise<unknown>;
  stop(): Promise<void>;
}

export function run(program: string, ...args: string[]): string {
  return execFileSync(program, args, { encoding: 'utf8', stdio: 'pipe', maxBuffer: 1 << 28 });
}

/** Runs until the test ends, at the latest. */
export async function startDaemon([program, ...args]: string[], cwd: string): Promise<Daemon> {
  const child = spawn(program, args, { cwd, env: { ...process.env, OVS_RUNDIR: cwd } });
  await once(child, 'spawn');
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text: Buffer) => (output += String(text)));
  const ended = once(child, 'close').then(([code]: unknown[]) => code);
  const stop = async (): Promise<void> => {
    child.kill('SIGINT');
    await ended;
  };
  onTestFinished(stop);
  return { output: () => output, ended, stop };
}

/** Starts a UDP collector on a free port. Its `stop` first lets it read all that has arrived. */
export async function startCollector(
  command: (port: number) => string[],
  cwd: string,
): Promise<Daemon & { port: number }> {
  const socket = createSocket('udp4').bind(0, '127.0.0.1');
  await once(socket, 'listening');
  const { port } = socket.address();
  await once(socket.close(), 'close');
  const daemon = await startDaemon(command(port), cwd);
  const unreadBytes = (): string => run('ss', '-Hlun', `sport = :${port}`).split(/ +/)[1];
  await expect.poll(unreadBytes, PATIENCE).toBe('0');
  return {
    ...daemon,
    port,
    async stop() {
      await expect.poll(unreadBytes, PATIENCE).toBe('0');
      await daemon.stop();
    },
  };
}
