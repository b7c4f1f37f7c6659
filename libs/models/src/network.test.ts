import { expect, it } from 'vitest';
import { weightShapes } from './network.ts';

it('gives a window larger than its input no outputs, so that such a model is refused', () => {
  const layers = [{ kind: 'maxPool' as const, size: [30, 30] as [number, number], stride: 2 }];
  expect(weightShapes({ input: [20, 20, 1], layers, outputs: 2 })[0]).toEqual([0, 2]);
});
