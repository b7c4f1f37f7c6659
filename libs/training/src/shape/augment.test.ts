import { APPLICATION_SIDE, SERVICE_SIDE, SHAPE_MATRICES } from '@flowsieve/models';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Random } from '../random.ts';
import { augment } from './augment.ts';
import { turnIntoOutlier } from './outliers.ts';
import { toWindow } from './trace.ts';

const step = fc.record({ size: fc.integer({ min: 1, max: 1460 }), fromServer: fc.boolean(), gap: fc.nat() });
const trace = fc.record({
  isUdp: fc.boolean(),
  atOpening: fc.boolean(),
  offset: fc.constantFrom(0, 39, 39 << 20),
  steps: fc.array(step, { minLength: 1, maxLength: 39, size: 'max' }),
});

it('always leaves a window whose matrix is filled with small numbers', () => {
  const random = new Random(1);
  fc.assert(
    fc.property(
      trace,
      trace,
      fc.boolean(),
      fc.constantFrom(SERVICE_SIDE, APPLICATION_SIDE),
      (own, other, isOutlier, side) => {
        if (isOutlier) turnIntoOutlier(own, other, side, random);
        augment(own, side, random);
        const matrix = new Float32Array(side * side).fill(NaN);
        SHAPE_MATRICES[2].write(toWindow(own), side, matrix, 0);
        expect([own.steps.length > 0, matrix.every((value) => Math.abs(value) < 6)]).toEqual([true, true]);
      },
    ),
    { numRuns: 2000 },
  );
});
