import { expect, it } from 'vitest';
import { score } from './score.ts';

it('counts right, wrong and unknown by flows and by bytes', () => {
  const result = score([
    { truth: 'a', answer: 'a', likeliest: 'a', bytes: 70 },
    { truth: 'a', answer: null, likeliest: 'a', bytes: 10 },
    { truth: 'b', answer: 'a', likeliest: 'a', bytes: 10 },
    { truth: 'b', answer: 'b', likeliest: 'b', bytes: 10 },
  ]);
  expect(result).toMatchObject({
    by_flows: { right: 0.5, wrong: 0.25, unknown: 0.25 },
    by_bytes: { right: 0.8, wrong: 0.1, unknown: 0.1 },
    top1: 0.75,
    labels: { a: { precision: 0.5, f1: 0.5 }, b: { precision: 1, f1: 2 / 3 } },
    confusion: { a: { a: 1, unknown: 1 }, b: { a: 1, b: 1 } },
  });
  expect(result.macro_f1).toBeCloseTo(7 / 12);
});
