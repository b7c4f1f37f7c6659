import fc from 'fast-check';
import { expect, it } from 'vitest';
import { lengthOfGaps, NumberRanges } from './number-ranges.ts';

it('acts as a set, in as few ranges as there can be', () => {
  fc.assert(
    fc.property(fc.array(fc.nat(40), { minLength: 1, maxLength: 80, size: 'max' }), (numbers) => {
      let ranges = new NumberRanges();
      const set = new Set<number>();
      for (const number of numbers) {
        expect(ranges.add(number)).toBe(!set.has(number));
        set.add(number);
        if (number % 7 === 0) ranges = new NumberRanges(ranges.bounds);
      }
      expect(ranges.bounds.length).toBe(2 * [...set].filter((number) => !set.has(number - 1)).length);
      expect(ranges.missing).toBe(Math.max(...set) + 1 - set.size);
    }),
  );
});

it('closes its gaps, and opens them again in any order', () => {
  fc.assert(
    fc.property(fc.array(fc.nat(100), { size: 'medium' }), (numbers) => {
      const ranges = new NumberRanges();
      for (const number of numbers) ranges.add(number);
      const { bounds, missing } = ranges;
      const gaps = ranges.closeGaps();
      expect(ranges.missing + lengthOfGaps(gaps)).toBe(missing);
      expect(ranges.closeGaps()).toEqual([]);
      ranges.openGaps(gaps.slice(2));
      ranges.openGaps(gaps.slice(0, 2));
      expect(ranges.bounds).toEqual(bounds);
    }),
  );
});
