import { confidenceOf } from '@flowsieve/models';
import { expect, it } from 'vitest';
import { Random } from '../random.ts';
import { calibrate, calibrateApplications, calibrateServices, UNCALIBRATED } from './calibration.ts';

const strictness = { maxWrong: 0.02, leastRejected: 0.05, mostThreshold: 0.95 };

it('recovers the true odds, and keeps wrong answers within their share', () => {
  const random = new Random(1);
  const truth = { slope: 1.3, intercept: -3 };
  const trials = Array.from({ length: 20_000 }, () => random.between(-4, 12)).map((score) => ({
    score,
    right: random.chance(confidenceOf(truth, score)),
  }));
  const { calibration, threshold } = calibrate(trials, strictness);
  expect(calibration.slope).toBeCloseTo(truth.slope, 1);
  expect(confidenceOf(calibration, 3)).toBeCloseTo(confidenceOf(truth, 3), 1);
  const wrong = trials.filter(({ score, right }) => !right && confidenceOf(calibration, score) >= threshold);
  expect(wrong.length / trials.length).toBeCloseTo(0.02, 3);
});

it('still turns odd flows away after no mistake at all', () => {
  const trials = Array.from({ length: 200 }, (_, index) => ({ score: 9 + index / 100, right: true }));
  const { calibration, threshold } = calibrate(trials, strictness);
  expect([1, 8].map((score) => confidenceOf(calibration, score) >= threshold)).toEqual([false, true]);
});

it('makes a service whose applications are alike stricter than the rest', () => {
  const trialsOf = (rightFrom: number) =>
    Array.from({ length: 400 }, (_, index) => ({
      score: index / 40,
      right: index / 40 >= rightFrom || index % 2 === 0,
    }));
  const trials = new Map([
    ['plugs', [...trialsOf(0), ...trialsOf(0), ...trialsOf(0)]],
    ['calls', trialsOf(5)],
  ]);
  const answers = (fitted: ReturnType<typeof calibrateApplications>, score: number) =>
    [...fitted.values()].map(({ calibration, threshold }) => confidenceOf(calibration, score) >= threshold);
  expect(answers(calibrateApplications(trials), 4)).toEqual([true, false]);
});

it("keeps an old application model's threshold through a few easy trials, and relaxes it after many", () => {
  const thresholdAfter = (length: number, threshold: number) => {
    const trials = Array.from({ length }, (_, index) => ({ score: 7 + index / length, right: true }));
    const old = new Map([['calls', { ...UNCALIBRATED, threshold }]]);
    return calibrateApplications(new Map([['calls', trials]]), old).get('calls')?.threshold;
  };
  expect([thresholdAfter(100, 0.6), thresholdAfter(100, 0.9), thresholdAfter(1000, 0.9)]).toEqual([0.6, 0.9, 0.7]);
});

it('keeps the default when too few flows were held out', () => {
  expect(calibrate([{ score: 1, right: true }], strictness)).toEqual(UNCALIBRATED);
  expect(calibrateServices([], { ...UNCALIBRATED, threshold: 0.9 }).threshold).toBe(0.9);
});
