import type { ModelSet } from '@flowsieve/models';
import { TrainingRun } from '@flowsieve/proto/trainer';
import { expect, it } from 'vitest';
import { trainerSettings } from './settings.ts';
import { keptFlows } from './testing.ts';
import { findTrigger, type Situation } from './triggers.ts';

const HOUR = 3_600_000;
const NOW = 1000 * HOUR;
const figures = (right: number, flows: number) => ({ flows, right, wrong: 0, services: {} });
const score = (right: number, flows = 400) => ({
  ...figures(right, flows),
  services: { chat: figures(right, flows), web: figures(0.5, 10) },
});
const MOSTLY_WEB = { ...figures(0.54, 1000), services: { chat: figures(0.9, 100), web: figures(0.5, 900) } };
const scoring = (right: number, flows?: number) => () => Promise.resolve(score(right, flows));
const ran = (hoursAgo: number, outcome: string) =>
  TrainingRun.create({
    startedAt: new Date(NOW - hoursAgo * HOUR),
    outcome,
    trigger: 'new-label',
    oldVersion: 1,
    ...(outcome === 'promoted' && { newVersion: 2, oldScore: score(0.6), newScore: score(0.9) }),
    ...(['refused', 'stored'].includes(outcome) && { oldScore: score(0.9) }),
  });
const fresh = (count: number, label = 'chat/signal') => keptFlows(count, label, 'home', NOW);
const QUIET: Situation = {
  now: NOW,
  runs: [ran(2, 'promoted')],
  labelled: fresh(300),
  version: 2,
  models: { service: { labels: ['chat'] }, applications: new Map([['chat', { labels: ['signal'] }]]) } as ModelSet,
  score: scoring(0.88),
};
const UNLEARNED = { version: 1, labelled: fresh(50, 'chat/orbit') };

it.each<[string, Partial<Situation>, string | undefined]>([
  ['nothing has changed', {}, undefined],
  ['the period is over', { runs: [ran(25, 'promoted')] }, 'schedule'],
  ['it has said that data is short', { runs: [ran(1, 'too-little-data')], labelled: fresh(5) }, undefined],
  ['the data has come since', { runs: [ran(1, 'too-little-data')] }, 'schedule'],
  ['a run has just failed', { runs: [ran(0.5, 'failed')] }, undefined],
  ['a run failed an hour ago', { runs: [ran(1, 'failed')] }, 'schedule'],
  ['accuracy has dropped', { score: scoring(0.8) }, 'accuracy'],
  ['it has, but a run was a moment ago', { score: scoring(0.8), runs: [ran(0.5, 'promoted')] }, undefined],
  ['a harder service has become commoner', { score: () => Promise.resolve(MOSTLY_WEB) }, undefined],
  ['a drop may be chance', { score: scoring(0.8, 20) }, undefined],
  ['an application is new', { labelled: fresh(50, 'chat/orbit') }, 'new-label'],
  ['its run was just refused', { ...UNLEARNED, runs: [ran(0.2, 'refused')] }, undefined],
  ['that was two hours ago', { ...UNLEARNED, runs: [ran(2, 'refused')] }, 'new-label'],
  ['its set waits for promotion', { ...UNLEARNED, runs: [ran(2, 'stored')] }, undefined],
  ['its flows were in the last run', { labelled: keptFlows(50, 'chat/orbit') }, undefined],
  ['someone has rolled back', { version: 1, score: scoring(0.6), labelled: fresh(300, 'chat/orbit') }, undefined],
])('when %s', async (_, change, trigger) => {
  expect(await findTrigger({ ...QUIET, ...change }, trainerSettings.parse({}))).toBe(trigger);
});
