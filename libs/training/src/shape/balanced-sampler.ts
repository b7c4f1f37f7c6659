import type { Example } from '../data/examples.ts';
import { groupBy } from '../group-by.ts';
import type { Random } from '../random.ts';

/** A source with ten times the flows of a label is drawn four times as often, not ten. */
const SOURCE_POWER = 0.6;

/** Draws examples so that no network and no label crowds out the others, and long flows, which carry the bytes, more. */
export function balancedSampler(byLabel: Iterable<Example[]>, labelPower: number, random: Random): () => Example {
  const examples: Example[] = [];
  const ends: number[] = [];
  let total = 0;
  for (const ofLabel of byLabel) {
    const sources = [...groupBy(ofLabel, ({ source }) => source).values()];
    const mass = sources.reduce((sum, { length }) => sum + length ** SOURCE_POWER, 0);
    for (const source of sources) {
      const weight = source.length ** (SOURCE_POWER - 1) * mass ** (labelPower - 1);
      for (const example of source) {
        examples.push(example);
        ends.push((total += weight * Math.sqrt(example.report.windows.length)));
      }
    }
  }
  return () => {
    const point = random.between(0, total);
    let [low, high] = [0, ends.length - 1];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (ends[middle] < point) low = middle + 1;
      else high = middle;
    }
    return examples[low];
  };
}
