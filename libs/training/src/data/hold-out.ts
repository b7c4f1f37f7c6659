import { groupBy } from '../group-by.ts';
import type { Example } from './examples.ts';
import { labelKey } from './labels-file.ts';

export interface Split {
  all: Example[];
  earlier: Example[];
  latest: Example[];
}

const HELD_OUT_SHARE = 0.2;
const byName = new Intl.Collator('en', { numeric: true }).compare;

/** Sets aside the last fifth of each application's flows, in the order given. */
export function holdOutLast(examples: Example[]): Split {
  return splitOff(examples, [...groupBy(examples, labelKey).values()].flatMap(lastFifth));
}

/**
 * Sets aside the last fifth of each application's flows from each source: whole captures in the order of their names,
 * because flows of one capture resemble each other, or else the latest flows of a last capture that is too large.
 */
export function holdOutLatest(examples: Example[]): Split {
  const groups = groupBy(examples, (example) => `${example.source} ${labelKey(example)}`);
  const latest = [...groups.values()].flatMap((group) => {
    const inOrder = group.toSorted((a, b) => byName(a.capture, b.capture) || a.report.start - b.report.start);
    const whole = lastCaptures(inOrder);
    return whole.length > 0 ? whole : lastFifth(inOrder);
  });
  return splitOff(examples, latest);
}

function lastCaptures(inOrder: Example[]): Example[] {
  const taken: Example[][] = [];
  let room = HELD_OUT_SHARE * inOrder.length;
  for (const capture of [...groupBy(inOrder, ({ capture }) => capture).values()].slice(1).reverse()) {
    if (capture.length > 2 * room) break;
    room -= capture.length;
    taken.push(capture);
  }
  return taken.flat();
}

function lastFifth(inOrder: Example[]): Example[] {
  return inOrder.slice(Math.round((1 - HELD_OUT_SHARE) * inOrder.length));
}

function splitOff(all: Example[], latest: Example[]): Split {
  const held = new Set(latest);
  return { all, earlier: all.filter((example) => !held.has(example)), latest };
}
