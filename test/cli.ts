import { spawnSync, type SpawnSyncReturns } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished } from 'vitest';
import type { Flow } from '../services/cli/src/api.ts';

export const ROOT = fileURLToPath(new URL('..', import.meta.url));
export const FLOWSIEVE = join(ROOT, 'services/cli/bin/flowsieve.cjs');
export const SAMPLE = 'examples/home.pcap';

export type Row = Flow;

/** Runs the built command, as a user would. */
export function flowsieve(args: string[], input?: Buffer): SpawnSyncReturns<string> {
  return spawnSync(process.execPath, [FLOWSIEVE, ...args], { cwd: ROOT, input, encoding: 'utf8', maxBuffer: 1 << 28 });
}

/** The output of a run that must succeed. */
export function output(args: string[], input?: Buffer): string {
  const { status, stdout, stderr } = flowsieve(args, input);
  expect(status, stderr).toBe(0);
  return stdout;
}

export function parseRows(ndjson: string): Row[] {
  return ndjson
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line) as Row);
}

export function classify(args: string[], input?: Buffer): Row[] {
  return parseRows(output(['classify', '--format', 'ndjson', ...args], input));
}

/** A folder with these files, removed when the test ends. */
export function scratchFolder(files: Record<string, string | Buffer> = {}): string {
  const folder = mkdtempSync(join(tmpdir(), 'flowsieve-test-'));
  onTestFinished(() => {
    rmSync(folder, { recursive: true });
  });
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}
