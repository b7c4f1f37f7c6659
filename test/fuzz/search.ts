// The fuzzer's worker. It keeps each input that reaches a new branch, or a known one a new number of times.
import { getHeapStatistics } from 'node:v8';
import { parentPort, workerData } from 'node:worker_threads';
import type { InstrumentedFile } from './instrument.ts';
import { Mutator } from './mutator.ts';
import { TARGETS } from './targets/index.ts';

export interface Job {
  name: string;
  runs: number;
  seed: number;
  files: InstrumentedFile[];
  /** The last failure's input, which runs first. */
  earlier: Uint8Array[];
  maxBytes: number;
  /** Shared, so that the input outlives a worker that hangs or dies. */
  input: Uint8Array;
  /** Likewise: how many inputs have started, and the length of the latest. */
  progress: Int32Array;
}

export interface Coverage {
  seedBranches: number;
  branches: number;
  keptInputs: number;
}

const job = workerData as Job;
const branchCount = Math.max(...job.files.map(({ endBranch }) => endBranch));
const counts = new Uint32Array(branchCount);
/** For each branch, a bit for each power of two that its count has reached. */
const seen = new Int32Array(branchCount);
const reached: number[] = [];

function reachBranch(branch: number): void {
  if (counts[branch]++ === 0) reached.push(branch);
}

/** Whether the last input did anything new. */
function takeCounts(): boolean {
  let isNew = false;
  for (let branch; (branch = reached.pop()) !== undefined; counts[branch] = 0) {
    const bit = 1 << Math.clz32(counts[branch]);
    isNew ||= (seen[branch] & bit) === 0;
    seen[branch] |= bit;
  }
  return isNew;
}

Object.assign(globalThis, { reachBranch });
const target = await TARGETS[job.name]();
takeCounts();
seen.fill(0);

async function attempt(input: Buffer): Promise<boolean> {
  job.input.set(input);
  job.progress[0]++;
  job.progress[1] = input.length;
  await target.run(input);
  // Pages that were never written count here, though not as resident memory.
  const allocated = getHeapStatistics().external_memory;
  if (allocated > job.maxBytes) throw new Error(`${allocated} bytes are allocated`);
  return takeCounts();
}

const branches = (): number => seen.filter(Boolean).length;
const kept = [...job.earlier.map((input) => Buffer.from(input)), ...target.seeds];
for (const input of kept) await attempt(input);
const seedBranches = branches();
const filesInUse = job.files.filter((file) => seen.subarray(file.firstBranch, file.endBranch).some(Boolean));
const mutator = new Mutator(
  job.seed,
  filesInUse.flatMap(({ literals }) => literals),
);
// Most inputs are refused, and a refusal's stack costs more than the parsing. The next run shows a failure's.
Error.stackTraceLimit = 0;
for (let run = 0; run < job.runs; run++) {
  const input = mutator.mutate(kept);
  if (await attempt(input)) kept.push(input);
}
parentPort?.postMessage({ seedBranches, branches: branches(), keptInputs: kept.length } satisfies Coverage);
