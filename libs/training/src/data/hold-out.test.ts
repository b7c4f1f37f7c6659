import { expect, it } from 'vitest';
import type { Example } from './examples.ts';
import { holdOutLatest } from './hold-out.ts';

it.each([
  [[100], { 1: 20 }],
  [[50, 50], { 2: 20 }],
  [[10, 10, 80], { 3: 20 }],
  [[60, 15, 25], { 3: 25 }],
  [[...Array<number>(10).fill(10)], { 9: 10, 10: 10 }],
])('holds out the end of captures with %j flows', (sizes, expected) => {
  const examples = sizes.flatMap((length, index) =>
    Array.from(
      { length },
      (_, start) => ({ capture: `${index + 1}`, source: '', service: 'chat', report: { start } }) as Example,
    ),
  );
  const { earlier, latest } = holdOutLatest(examples.toReversed());
  const counts: Record<string, number> = {};
  for (const { capture } of latest) counts[capture] = (counts[capture] ?? 0) + 1;
  expect(counts).toEqual(expected);
  expect(new Set(earlier)).toEqual(new Set(examples.slice(0, -latest.length)));
});
