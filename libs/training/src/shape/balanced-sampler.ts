import type { Example } from '../data/examples.ts';
import { groupBy } from '../group-by.ts';
import type { Random } from '../random.ts';

/** A source with ten times the flows of a label is drawn four times as often, not ten. */
const SOURCE_POWER = 0.6;

/** Draws examples so that neither one network nor one label crowds out the others. */
export function balancedSampler(byLabel: Iterable<Example[]>, labelPower: number, random: Random): () => Example {
  const groups: Example[][] = [];
  const ends: number[] = [];
  let total = 0;
  for (const examples of byLabel) {
    const sources = [...groupBy(examples, ({ source }) => source).values()];
    const mass = sources.reduce((sum, { length }) => sum + length ** SOURCE_POWER, 0);
    for (const source of sources) {
      groups.push(source);
      ends.push((total += source.length ** SOURCE_POWER * mass ** (labelPower - 1)));
    }
  }
  return () => {
    const point = random.between(0, total);
    return random.pick(groups[ends.findIndex((end) => point <= end)]);
  };
}
