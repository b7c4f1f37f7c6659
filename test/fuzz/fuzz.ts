// Coverage-guided fuzzing: npm run fuzz -- [--runs N] [--seed N] [TARGET...]
// Jazzer.js would do this job, but its addon needs glibc 2.38, which Debian 12 lacks.
import { once } from 'node:events';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { Worker } from 'node:worker_threads';
import { build } from 'rolldown';
import { instrument, type InstrumentedFile } from './instrument.ts';
import { MAX_INPUT_BYTES } from './mutator.ts';
import type { Coverage, Job } from './search.ts';
import { TARGETS } from './targets/index.ts';

const FOLDER = fileURLToPath(new URL('../../.cache/fuzz', import.meta.url));
const PRODUCT_CODE = /\/libs\/[^/]+\/(src|generated)\/(?!testing).*\.ts$/;
/** Of CPU time, so that a busy machine causes no finding. */
const HANG_SECONDS = 3;
const MAX_MEGABYTES = 512;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { runs: { type: 'string', default: '1000000' }, seed: { type: 'string', default: '1' } },
});
const [runs, seed] = [values.runs, values.seed].map(Number);
if (positionals.some((name) => !(name in TARGETS)) || ![runs, seed].every(Number.isInteger)) {
  console.error(`usage: npm run fuzz -- [--runs N] [--seed N] [${Object.keys(TARGETS).join('|')}]...`);
  process.exit(2);
}

function cpuSeconds(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
}

async function buildWorker(): Promise<InstrumentedFile[]> {
  const files: InstrumentedFile[] = [];
  const transform = (source: string, id: string): string | undefined => {
    if (!PRODUCT_CODE.test(id)) return undefined;
    const { code, ...file } = instrument(source, files.at(-1)?.endBranch ?? 0);
    files.push(file);
    return code;
  };
  await build({
    input: fileURLToPath(new URL('search.ts', import.meta.url)),
    platform: 'node',
    external: /^(?![./]|@flowsieve\/)/,
    plugins: [{ name: 'instrument', transform }],
    output: { dir: FOLDER, entryFileNames: '[name].mjs', chunkFileNames: '[name].mjs' },
  });
  return files;
}

/** Rejects once one input has taken too long. */
function watchForHang(progress: Int32Array, signal: AbortSignal): Promise<never> {
  return new Promise((_, reject) => {
    let last = { started: 0, at: 0 };
    const timer = setInterval(() => {
      if (progress[0] !== last.started || last.started <= 1) last = { started: progress[0], at: cpuSeconds() };
      else if (cpuSeconds() - last.at > HANG_SECONDS) reject(new Error(`one input took over ${HANG_SECONDS} s`));
    }, 500);
    signal.addEventListener('abort', () => {
      clearInterval(timer);
    });
  });
}

async function fuzz(name: string, files: InstrumentedFile[]): Promise<void> {
  const failure = join(FOLDER, `${name}.failure`);
  const earlier = existsSync(failure) ? [readFileSync(failure)] : [];
  const input = new Uint8Array(new SharedArrayBuffer(MAX_INPUT_BYTES));
  const progress = new Int32Array(new SharedArrayBuffer(8));
  const startedAt = cpuSeconds();
  const worker = new Worker(join(FOLDER, 'search.mjs'), {
    workerData: { name, runs, seed, files, earlier, maxBytes: MAX_MEGABYTES << 20, input, progress } satisfies Job,
    resourceLimits: { maxOldGenerationSizeMb: MAX_MEGABYTES },
    execArgv: [],
  });
  const done = new AbortController();
  try {
    const [coverage] = (await Promise.race([
      once(worker, 'message'),
      watchForHang(progress, done.signal),
    ])) as Coverage[];
    rmSync(failure, { force: true });
    console.log(
      `${name}: ${progress[0]} inputs in ${(cpuSeconds() - startedAt).toFixed(0)} s of CPU time, ` +
        `${coverage.branches} branches (${coverage.seedBranches} from the seeds), ${coverage.keptInputs} inputs kept`,
    );
  } catch (error) {
    writeFileSync(failure, input.subarray(0, progress[1]));
    console.error(`${name}: input ${progress[0]} failed, and is saved as ${failure}\n`, error);
    process.exitCode = 1;
  } finally {
    done.abort();
    await worker.terminate();
  }
}

const files = await buildWorker();
for (const name of positionals.length > 0 ? positionals : Object.keys(TARGETS)) await fuzz(name, files);
