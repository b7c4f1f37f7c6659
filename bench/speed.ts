// Capture to CSV on one core: flowsieve beside ndpiReader.
import { mkdtempSync, readFileSync, rmSync, statSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { byteSize, textTable } from '@flowsieve/export';
import { buildManyHomes } from './many-homes.ts';
import { type Cost, FLOWSIEVE, measure } from './programs.ts';

const { values, positionals: captures } = parseArgs({
  allowPositionals: true,
  options: {
    packets: { type: 'string', default: '2000000' },
    flows: { type: 'string', default: '100000' },
    runs: { type: 'string', default: '5' },
    keep: { type: 'string' },
  },
});
if (captures.length === 0) {
  console.error('usage: npm run bench -- [--packets N] [--flows N] [--runs N] [--keep FILE] CAPTURE...');
  process.exit(2);
}

const scratch = mkdtempSync(join(tmpdir(), 'flowsieve-bench-'));
try {
  const manyHomes = values.keep ?? join(scratch, 'many-homes.pcap');
  const size = await buildManyHomes(captures, manyHomes, {
    packets: Number(values.packets),
    flows: Number(values.flows),
  });
  console.log(`${cpus()[0].model}, Node ${process.version}, one core, median of ${values.runs} runs\n`);
  console.log(
    `${size.homes} homes, ${size.packets} packets, ${size.flows} flows, ${byteSize(statSync(manyHomes).size)}`,
  );
  compare(manyHomes);
  console.log(`${captures[0]}, ${byteSize(statSync(captures[0]).size)}`);
  compare(captures[0]);
} finally {
  rmSync(scratch, { recursive: true });
}

function compare(capture: string): void {
  const csv = join(scratch, 'flows.csv');
  const flowsieve = [process.execPath, FLOWSIEVE, 'classify', '--format', 'csv', capture];
  const programs = [
    { name: 'ndpiReader', command: ['ndpiReader', '-q', '-i', capture, '-C', csv], output: join(scratch, 'log') },
    { name: 'flowsieve', command: flowsieve, output: csv },
    { name: 'flowsieve --hide-names', command: [...flowsieve, '--hide-names'], output: csv },
    { name: 'flowsieve --model-only', command: [...flowsieve, '--model-only'], output: csv },
  ].map((program) => ({ ...program, costs: [] as Cost[], rows: 0 }));

  // The programs take turns, so that a busy moment does not fall on one of them.
  for (let run = 0; run < Number(values.runs); run++) {
    for (const program of programs) {
      program.costs.push(measure(program.command, program.output));
      program.rows = readFileSync(csv, 'latin1').trimEnd().split('\n').length - 1;
    }
  }
  const seconds = programs.map(
    ({ costs }) => costs.map((cost) => cost.seconds).sort((a, b) => a - b)[costs.length >> 1],
  );
  const rows = programs.map(({ name, costs, rows }, index) => [
    name,
    seconds[index].toFixed(2),
    (seconds[0] / seconds[index]).toFixed(2),
    Math.max(...costs.map((cost) => cost.peakMegabytes)).toFixed(0),
    rows,
  ]);
  console.log(textTable([['PROGRAM', 'SECONDS', 'TIMES NDPI', 'PEAK MB', 'ROWS'], ...rows], 'l'));
}
