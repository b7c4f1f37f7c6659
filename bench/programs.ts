import { spawnSync } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { fileURLToPath } from 'node:url';

export const FLOWSIEVE = fileURLToPath(new URL('../services/cli/bin/flowsieve.cjs', import.meta.url));

export interface Cost {
  seconds: number;
  /** Of all threads, with the kernel's share. */
  cpuSeconds: number;
  peakMegabytes: number;
}

/** Runs a whole process on the last `cores` cores, with its standard output in a file. Needs taskset and GNU time. */
export function measure(command: string[], output: string, cores: number = 1): Cost {
  const range = `${availableParallelism() - cores}-${availableParallelism() - 1}`;
  const file = openSync(output, 'w');
  const startedAt = performance.now();
  const run = spawnSync('taskset', ['-c', range, 'time', '-f', '%M %U %S', ...command], {
    stdio: ['ignore', file, 'pipe'],
    encoding: 'utf8',
    // Settings such as NODE_EXTRA_CA_CERTS would add to the start.
    env: { PATH: process.env.PATH },
  });
  const seconds = (performance.now() - startedAt) / 1000;
  closeSync(file);
  if (run.status !== 0) throw new Error(`${command.join(' ')} failed: ${run.error?.message ?? run.stderr}`);
  const [kibibytes, user, system] = run.stderr.trim().split(/\s/).slice(-3).map(Number);
  return { seconds, cpuSeconds: user + system, peakMegabytes: (kibibytes * 1024) / 1e6 };
}
