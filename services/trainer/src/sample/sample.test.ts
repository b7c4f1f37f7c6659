import { holdOutLast, Random } from '@flowsieve/training';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { fairExamples } from '../jobs/examples.ts';
import { keptFlows } from '../testing.ts';
import type { KeptFlow } from './kept-flow.ts';
import { MAX_PER_SUBSCRIBER, Sample } from './sample.ts';

function sampleOf(capacity: number, flows: KeptFlow[]): Sample {
  const sample = new Sample(capacity, new Random(1), () => undefined);
  for (const flow of flows) sample.put(flow);
  return sample;
}

const homes = (count: number, each: number, name = (index: number) => `home-${index}`) =>
  Array.from({ length: count }, (_, index) => keptFlows(each, 'chat/signal', name(index))).flat();

it('keeps a rare application through a flood of a common one', () => {
  const sample = sampleOf(100, [...keptFlows(20, 'lock/nuki'), ...keptFlows(5000, 'web/other')]);
  expect(sample.labels().map(({ flows }) => flows)).toEqual([80, 20]);
});

it.each([
  ['one home', () => keptFlows(5000, 'chat/signal', 'loud')],
  ['a probe that makes up subscribers', () => homes(5000, 1, (index) => `loud/${index}`)],
])('does not let %s crowd out the other homes', (_, flood) => {
  const sample = sampleOf(500, [...homes(40, 5), ...flood()]);
  expect(sample.flows().filter(({ scope }) => scope !== 'loud').length).toBeGreaterThan(140);
});

it("keeps a subscriber's latest flows", () => {
  const flows = keptFlows(MAX_PER_SUBSCRIBER + 5, 'chat/signal');
  expect(sampleOf(5000, flows).flows()).toEqual(flows.slice(5));
});

it('stays within its bound, and its counts add up', () => {
  const step = fc.tuple(fc.constantFrom('', 'chat', 'chat/signal'), fc.constantFrom('a', 'b/1', 'b/2'), fc.nat(15));
  fc.assert(
    fc.property(fc.array(step, { size: 'medium' }), (steps) => {
      const flows = steps.map(([label, subscriber, id]) => ({ ...keptFlows(1, label, subscriber)[0], id: `${id}` }));
      const sample = sampleOf(8, flows);
      expect(sample.size).toBe(Math.min(8, new Set(flows.map(({ id }) => id)).size));
      expect(sample.labels().reduce((sum, each) => sum + each.flows, sample.unknownFlows)).toBe(sample.size);
      sample.removeWhere(() => true);
      expect([sample.labels(), sample.unknownFlows]).toEqual([[], 0]);
    }),
    { seed: 1 },
  );
});

it('gives one home among a hundred a small share of a run, and holds out what came last', () => {
  const flows = [...keptFlows(1000, 'chat/signal', 'loud'), ...keptFlows(9, ''), ...homes(99, 10)];
  const { all, latest } = holdOutLast(fairExamples(flows));
  expect([all.length, all.filter(({ source }) => source === 'loud').length]).toEqual([1020, 30]);
  expect(latest).toEqual(all.slice(-204));
});
