import { OTHER_APPLICATION } from '@flowsieve/catalog';
import type { ModelSet } from '@flowsieve/models';
import type { HeldOutScore, TrainingRun } from '@flowsieve/proto/trainer';
import { groupBy } from '@flowsieve/training';
import { type KeptFlow, labelOf } from './sample/kept-flow.ts';
import type { TrainerSettings } from './settings.ts';

export type Trigger = 'schedule' | 'accuracy' | 'new-label' | 'accepted-group' | 'request';

const HOUR_MILLISECONDS = 3_600_000;
const RETRY_HOURS = 1;
/** Enough to learn from, with ten to judge by. */
const NEW_LABEL_FLOWS = 50;
const STANDARD_ERRORS = 2;
/** Traffic that no model can learn must not keep the trainer at work all day. */
const CHECKS_AFTER_RUN = 6;
/** Only the latest, so that a good morning does not hide a bad afternoon. */
const MAX_SCORED_FLOWS = 2000;

export interface Situation {
  now: number;
  /** The newest first. */
  runs: readonly TrainingRun[];
  labelled: readonly KeptFlow[];
  version: number;
  models: ModelSet;
  score(flows: KeptFlow[]): Promise<HeldOutScore>;
}

/** Why a run should start now, if it should. */
export async function findTrigger(situation: Situation, settings: TrainerSettings): Promise<Trigger | undefined> {
  const { now, runs, labelled, version, models } = situation;
  const hoursSince = (run: TrainingRun | undefined): number => (now - startOf(run)) / HOUR_MILLISECONDS;
  const latest = runs.at(0);
  if (latest?.outcome === 'failed' && hoursSince(latest) < Math.min(RETRY_HOURS, settings.trainEveryHours)) return;
  const judged = lastJudged(runs);
  const fresh = keptSince(judged, labelled);
  const hasEnough = fresh.length >= settings.trainMinFlows;
  // Without enough flows the run only says so, and once for each period will do.
  if (hoursSince(hasEnough ? judged : latest) >= settings.trainEveryHours) return 'schedule';
  const left =
    judged?.outcome === 'promoted'
      ? { version: judged.newVersion, score: judged.newScore }
      : { version: judged?.oldVersion, score: judged?.oldScore };
  // Someone has rolled back or promoted since, and that choice stands until the next scheduled run.
  if (judged && left.version !== version) return;
  // So does a set that waits for its promotion: more runs would push it out of the registry.
  if (judged?.outcome === 'stored') return;
  const isResting = hoursSince(judged) < (CHECKS_AFTER_RUN * settings.trainCheckSeconds) / 3600;
  const wasJustTried = isResting && judged?.trigger === 'new-label' && judged.outcome === 'refused';
  const unseen = keptSince(latest?.outcome === 'failed' ? latest : judged, labelled);
  if (!wasJustTried && hasNewLabel(unseen, models)) return 'new-label';
  if (!hasEnough || !left.score || isResting) return;
  return hasDropped(left.score, await situation.score(fresh.slice(-MAX_SCORED_FLOWS)), settings.trainOnDropPoints / 100)
    ? 'accuracy'
    : undefined;
}

export function lastJudged(runs: readonly TrainingRun[]): TrainingRun | undefined {
  return runs.find(({ oldScore, outcome }) => oldScore && outcome !== 'failed');
}

export function keptSince(run: TrainingRun | undefined, flows: readonly KeptFlow[]): KeptFlow[] {
  const start = startOf(run);
  return flows.filter(({ keptAt }) => keptAt > start);
}

function startOf(run: TrainingRun | undefined): number {
  return run?.startedAt?.getTime() ?? -Infinity;
}

function hasNewLabel(fresh: readonly KeptFlow[], models: ModelSet): boolean {
  const isKnown = ({ service, application }: KeptFlow): boolean =>
    models.service.labels.includes(service) &&
    (application === null ||
      application === OTHER_APPLICATION ||
      (models.applications.get(service ?? '')?.labels.includes(application) ?? false));
  return [...groupBy(fresh, labelOf).values()].some((own) => own.length >= NEW_LABEL_FLOWS && !isKnown(own[0]));
}

/** By at least `least`, and by more than chance. Each service is compared with itself, so a new mix is no drop. */
function hasDropped(before: HeldOutScore, now: HeldOutScore, least: number): boolean {
  const varianceOf = ({ right, flows }: HeldOutScore): number => (right * (1 - right)) / flows;
  let [drop, variance] = [0, 0];
  for (const [service, is] of Object.entries(now.services)) {
    if (!Object.hasOwn(before.services, service)) continue;
    const [was, share] = [before.services[service], is.flows / now.flows];
    drop += share * (was.right - is.right);
    variance += share ** 2 * (varianceOf(was) + varianceOf(is));
  }
  return drop >= Math.max(least, STANDARD_ERRORS * Math.sqrt(variance));
}
