import { FlowsieveError } from '@flowsieve/errors';

export interface Target {
  /** Valid inputs, from which the search starts. */
  seeds: Buffer[];
  /** Throws if the input shows a fault. */
  run(input: Buffer): Promise<void> | void;
}

/** A clear refusal is a right answer to bad input. Any other error is a finding. */
export function allowRefusal(error: unknown): undefined {
  if (!(error instanceof FlowsieveError)) throw error;
}

const SEPARATOR = Buffer.from('\xfeNXT', 'latin1');

/** Several packets as one input. A separator survives insertions, which a length would not. */
export function joinParts(parts: readonly Buffer[]): Buffer {
  return Buffer.concat(parts.flatMap((part) => [SEPARATOR, part]).slice(1));
}

export function splitParts(input: Buffer): Buffer[] {
  const parts: Buffer[] = [];
  let start = 0;
  for (let end; (end = input.indexOf(SEPARATOR, start)) >= 0; start = end + SEPARATOR.length) {
    parts.push(input.subarray(start, end));
  }
  return [...parts, input.subarray(start)];
}
