// Time and memory of `classify` under floods of new flows or, given captures, on ten times the speed benchmark's.
// npm run bench:flood -- [--flows N] [--only FLOOD]... [CAPTURE...]. Needs GNU time.
import { spawn } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Writable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { parseArgs } from 'node:util';
import { buildManyHomes } from '../many-homes.ts';
import { FLOWSIEVE } from '../programs.ts';
import { ESTABLISHED_FLOWS, ESTABLISHED_PACKETS, ESTABLISHED_SERVER, floodCapture, FLOODS } from './floods.ts';
import { repeatHomes, type Repetition } from './repeat.ts';

const { values, positionals: captures } = parseArgs({
  allowPositionals: true,
  options: { flows: { type: 'string', default: '5000000' }, only: { type: 'string', multiple: true } },
});
const flows = Number(values.flows);
const SPEED_CAPTURE = { packets: 2_000_000, flows: 100_000 };
const REPETITIONS: Repetition[] = [
  { rounds: 1, homes: 'the same' },
  { rounds: 10, homes: 'the same' },
  { rounds: 10, homes: 'new' },
  { rounds: 15, homes: 'new' },
];

/** Pipes what `feed` writes through `classify`, and its CSV through `filter`. */
async function classify(feed: (input: Writable) => Promise<void>, filter: string): Promise<[string, string]> {
  const command = ['time', '-f', '%U %S %M', process.execPath, FLOWSIEVE, 'classify', '--format', 'csv', '-'];
  const child = spawn('bash', ['-c', `set -o pipefail; "$@" | ${filter}`, 'bash', ...command]);
  const status = new Promise((resolve) => child.on('close', resolve));
  const [output, notes] = await Promise.all([text(child.stdout), text(child.stderr), feed(child.stdin)]);
  if ((await status) !== 0) throw new Error(`classify failed: ${notes}`);
  const [user, system, kilobytes] = notes.trim().split(/\s/).slice(-3).map(Number);
  return [`${(user + system).toFixed(1)} s of CPU time, ${((kilobytes * 1024) / 1e6).toFixed(0)} MB`, output.trim()];
}

if (captures.length === 0) {
  for (const flood of FLOODS.filter(({ name }) => values.only?.includes(name) ?? true)) {
    const [cost, rows] = await classify(
      (input) => pipeline(floodCapture(flood, flows), input),
      `grep -F ,${ESTABLISHED_SERVER},`,
    );
    const kept = rows.match(new RegExp(`Z,${ESTABLISHED_PACKETS},.*,netflix,`, 'g'))?.length ?? 0;
    console.log(`${flood.name}, ${flows} flows: ${cost}, ${kept} of ${ESTABLISHED_FLOWS} established flows kept whole`);
  }
} else {
  const scratch = mkdtempSync(join(tmpdir(), 'flowsieve-bench-'));
  try {
    const manyHomes = join(scratch, 'many-homes.pcap');
    const { packets } = await buildManyHomes(captures, manyHomes, SPEED_CAPTURE);
    for (const { rounds, homes } of REPETITIONS) {
      const [cost, lines] = await classify((input) => repeatHomes(manyHomes, { rounds, homes }, input), 'wc -l');
      console.log(
        `${rounds} x the capture with ${homes} homes, ${rounds * packets} packets, ${Number(lines) - 1} flows: ${cost}`,
      );
    }
  } finally {
    rmSync(scratch, { recursive: true });
  }
}
