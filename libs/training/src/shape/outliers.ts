// Makes up flows of no known kind, from which a model learns to say "none of these".
import { FULL_PACKET_BYTES } from '@flowsieve/models';
import type { Random } from '../random.ts';
import { MAX_PAYLOAD_BYTES, type Trace } from './trace.ts';

const MAX_OWN_PACKETS = 6;

/** Edits `trace`. `other` is any training window. */
export function turnIntoOutlier(trace: Trace, other: Trace, rows: number, random: Random): void {
  if (random.chance(0.5)) resize(trace, random);
  else splice(trace, other, rows, random);
}

/** The same dialogue with other messages: sizes that were equal stay equal. */
function resize({ steps }: Trace, random: Random): void {
  const seed = random.between(0, 1000);
  for (const step of steps) {
    if (step.size >= FULL_PACKET_BYTES) continue;
    const factor = Math.exp(1.2 * Math.sin(seed * (step.size + (step.fromServer ? 7 : 0))));
    step.size = Math.min(MAX_PAYLOAD_BYTES, Math.ceil(step.size * factor));
  }
}

/** A few packets of its own, then another flow's, partly shuffled. */
function splice(trace: Trace, other: Trace, rows: number, random: Random): void {
  const kept = random.below(Math.min(trace.steps.length, MAX_OWN_PACKETS));
  const steps = (trace.steps = [...trace.steps.slice(0, kept), ...other.steps.slice(kept)]);
  const seen = Math.min(steps.length, rows);
  for (let index = 0; index < seen; index++) {
    if (!random.chance(0.3)) continue;
    const place = random.below(seen);
    [steps[index], steps[place]] = [steps[place], steps[index]];
  }
}
