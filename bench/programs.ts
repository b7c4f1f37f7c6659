import { spawnSync } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { fileURLToPath } from 'node:url';

export const FLOWSIEVE = fileURLToPath(new URL('../services/cli/bin/flowsieve.cjs', import.meta.url));

export interface Cost {
  seconds: number;
  peakMegabytes: number;
}

/** Runs a whole process on one core, with its standard output in a file. Needs taskset and GNU time. */
export function measure(command: string[], output: string): Cost {
  const core = String(availableParallelism() - 1);
  const file = openSync(output, 'w');
  const startedAt = performance.now();
  const run = spawnSync('taskset', ['-c', core, 'time', '-f', '%M', ...command], {
    stdio: ['ignore', file, 'pipe'],
    encoding: 'utf8',
  });
  const seconds = (performance.now() - startedAt) / 1000;
  closeSync(file);
  if (run.status !== 0) throw new Error(`${command.join(' ')} failed: ${run.error?.message ?? run.stderr}`);
  return { seconds, peakMegabytes: (Number(run.stderr.trim().split('\n').at(-1)) * 1024) / 1e6 };
}
