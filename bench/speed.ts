// Capture to CSV on one core: flowsieve beside ndpiReader.
import { mkdtempSync, readFileSync, rmSync, statSync } from 'node:fs';
import { availableParallelism, cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { byteSize, textTable } from '@flowsieve/export';
import { buildManyHomes } from './many-homes.ts';
import { type Cost, FLOWSIEVE, measure } from './programs.ts';
import { serviceModelRates } from './service-model.ts';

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
  compare(manyHomes, availableParallelism() > 1);
  console.log(`${captures[0]}, ${byteSize(statSync(captures[0]).size)}`);
  compare(captures[0], false);
  const { all, full } = await serviceModelRates(captures);
  console.log(`Service model: ${all} matrices a second of CPU, and ${full} when all 20 rows are filled`);
} finally {
  rmSync(scratch, { recursive: true });
}

function compare(capture: string, onTwoCores: boolean): void {
  const csv = join(scratch, 'flows.csv');
  const flowsieve = [process.execPath, FLOWSIEVE, 'classify', '--format', 'csv', capture];
  const programs = [
    { name: 'ndpiReader', command: ['ndpiReader', '-q', '-i', capture, '-C', csv], output: join(scratch, 'log') },
    { name: 'flowsieve', command: flowsieve, output: csv },
    { name: 'flowsieve --hide-names', command: [...flowsieve, '--hide-names'], output: csv },
    { name: 'flowsieve --model-only', command: [...flowsieve, '--model-only'], output: csv },
    ...(onTwoCores
      ? [
          { name: 'flowsieve, two cores', command: flowsieve, output: csv, cores: 2 },
          { name: 'flowsieve --model-only, two cores', command: [...flowsieve, '--model-only'], output: csv, cores: 2 },
        ]
      : []),
  ].map((program) => ({ cores: 1, ...program, costs: [] as Cost[], rows: 0 }));

  // The programs take turns, so that a busy moment does not fall on one of them.
  for (let run = 0; run < Number(values.runs); run++) {
    for (const program of programs) {
      program.costs.push(measure(program.command, program.output, program.cores));
      program.rows = readFileSync(csv, 'latin1').trimEnd().split('\n').length - 1;
    }
  }
  const median = (values: number[]): number => values.sort((a, b) => a - b)[values.length >> 1];
  const seconds = programs.map(({ costs }) => median(costs.map((cost) => cost.seconds)));
  const rows = programs.map(({ name, costs, rows }, index) => [
    name,
    seconds[index].toFixed(2),
    (seconds[0] / seconds[index]).toFixed(2),
    median(costs.map((cost) => cost.cpuSeconds)).toFixed(2),
    Math.max(...costs.map((cost) => cost.peakMegabytes)).toFixed(0),
    rows,
  ]);
  console.log(textTable([['PROGRAM', 'SECONDS', 'TIMES NDPI', 'CPU S', 'PEAK MB', 'ROWS'], ...rows], 'l'));
}
