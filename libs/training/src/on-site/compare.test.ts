import { expect, it } from 'vitest';
import { score } from '../scoring/score.ts';
import { compare } from './compare.ts';

/** For each service, how many flows were right, wrong and unknown. */
function evaluation(counts: Record<string, number[]>) {
  const outcomes = Object.entries(counts).flatMap(([truth, tally]) =>
    [truth, 'else', null].flatMap((answer, kind) =>
      Array.from({ length: tally[kind] }, () => ({ truth, answer, likeliest: answer, bytes: 1 })),
    ),
  );
  return { service: score(outcomes), application: score([]) };
}

const OLD = evaluation({ chat: [50, 10, 40], calls: [18, 0, 2] });

it.each([
  [{ chat: [80, 10, 10], calls: [17, 0, 3] }, /^better$/],
  [{ chat: [50, 10, 40], calls: [18, 0, 2] }, /no better/],
  [{ chat: [55, 20, 25], calls: [18, 0, 2] }, /no better/],
  [{ chat: [100, 0, 0], calls: [14, 0, 6] }, /calls is much worse/],
  [{ chat: [70, 30, 0], calls: [20, 0, 0] }, /chat is much worse/],
])('judges %j', (counts, verdict) => {
  expect(compare(OLD, evaluation(counts)).objection ?? 'better').toMatch(verdict);
});

it('does not judge by a few flows', () => {
  expect(compare(evaluation({ chat: [0, 9, 0] }), evaluation({ chat: [9, 0, 0] })).objection).toContain('9 flows');
});

it('refuses a set that loses an application, whatever the services gain', () => {
  const withApplications = (services: number[], skype: number[]) => ({
    service: evaluation({ chat: services, web: services, email: services }).service,
    application: evaluation({ 'calls/skype': skype }).service,
  });
  const objectionTo = (skype: number[]) =>
    compare(withApplications([0, 20, 0], [200, 0, 0]), withApplications([20, 0, 0], skype)).objection;
  expect(objectionTo([180, 0, 20])).toBeNull();
  expect(objectionTo([0, 200, 0])).toContain('calls/skype is much worse');
});
