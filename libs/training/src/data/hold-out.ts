import { groupBy } from '../group-by.ts';
import type { Example } from './examples.ts';

export interface Split {
  all: Example[];
  earlier: Example[];
  latest: Example[];
}

export const HELD_OUT_SHARE = 0.2;
const byName = new Intl.Collator('en', { numeric: true }).compare;

/**
 * Sets aside the last fifth of each application's flows from each source: whole captures in the order of their names,
 * because flows of one capture resemble each other, or the latest flows where there is only one capture.
 */
export function holdOutLatest(examples: Example[]): Split {
  const latest = new Set<Example>();
  for (const group of groupBy(
    examples,
    ({ source, service, application }) => `${source} ${service}/${application ?? ''}`,
  ).values()) {
    const captures = [...groupBy(group, ({ capture }) => capture)]
      .sort(([a], [b]) => byName(a, b))
      .map(([, own]) => own);
    const units =
      captures.length > 1 ? captures : group.toSorted((a, b) => a.report.start - b.report.start).map((each) => [each]);
    let room = HELD_OUT_SHARE * group.length;
    for (const unit of units.slice(1).reverse()) {
      if (unit.length > 2 * room) break;
      room -= unit.length;
      for (const example of unit) latest.add(example);
    }
  }
  return { all: examples, earlier: examples.filter((example) => !latest.has(example)), latest: [...latest] };
}
