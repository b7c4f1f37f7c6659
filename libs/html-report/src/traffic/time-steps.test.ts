import fc from 'fast-check';
import { expect, it } from 'vitest';
import { MAX_STEPS, TimeSteps } from './time-steps.ts';

const span = fc.record({ start: fc.integer({ min: 0, max: 2e12 }), length: fc.nat(1e7), bytes: fc.nat(1e9) });

it('keeps every byte in a bounded number of steps, whatever the times', () => {
  fc.assert(
    fc.property(fc.array(span, { maxLength: 400, size: 'max' }), (spans) => {
      const timeline = new TimeSteps();
      for (const { start, length, bytes } of spans) timeline.add('web', bytes, start, start + length);
      const kept = [...timeline.steps.values()].reduce((sum, services) => sum + (services.get('web') ?? 0), 0);
      expect(kept).toBeCloseTo(
        spans.reduce((sum, { bytes }) => sum + bytes, 0),
        0,
      );
      expect(timeline.steps.size).toBeLessThanOrEqual(MAX_STEPS);
    }),
    { numRuns: 30 },
  );
});

it('keeps fine steps for captures that are years apart', () => {
  const timeline = new TimeSteps();
  for (const start of [0, 1.7e12]) timeline.add('web', 6000, start, start + 60_000);
  expect([timeline.stepMs, timeline.steps.size, timeline.steps.get(59)?.get('web')]).toEqual([1000, 120, 100]);
});
