import type { ModelClient } from '@flowsieve/catalog-client';
import { TrainingRun } from '@flowsieve/proto/trainer';
import type { Host } from '@flowsieve/runtime';
import pLimit from 'p-limit';
import type { JobInput } from './jobs/work.ts';
import type { Workshop } from './jobs/workshop.ts';
import type { TrainerSettings } from './settings.ts';
import { KEPT_RUNS, type Store } from './store.ts';
import { findTrigger, keptSince, lastJudged, type Trigger } from './triggers.ts';

const OUTCOMES = ['promoted', 'stored', 'refused', 'too-little-data', 'failed'] as const;
type Result = Partial<TrainingRun> & { outcome: (typeof OUTCOMES)[number]; reason: string };

/** The promoted models, the catalog and the sample, as they are now. */
export type Snapshot = () => Promise<JobInput & { version: number }>;

interface Parts {
  settings: TrainerSettings;
  snapshot: Snapshot;
  workshop: Pick<Workshop, 'run'>;
  registry: Pick<ModelClient, 'upload' | 'promote'>;
  store: Pick<Store, 'saveRun'>;
  host: Host;
}

/** Trains when it is due, and promotes what is better. Whatever goes wrong, the promoted set stays as it is. */
export class Learner {
  /** The newest first. */
  readonly runs: TrainingRun[];
  private readonly parts: Parts;
  private readonly inTurn = pLimit(1);
  private readonly count: (outcome: string, runs?: number) => void;

  constructor(parts: Parts, runs: TrainingRun[]) {
    this.parts = parts;
    this.runs = runs;
    const { metrics } = parts.host;
    const counter = metrics.counter('trainer_runs_total', 'Training runs', ['outcome']);
    this.count = (outcome, added = 1) => {
      counter.inc({ outcome }, added);
    };
    for (const outcome of OUTCOMES) this.count(outcome, 0);
    metrics.gaugeOf(
      'trainer_last_run_timestamp_seconds',
      'When the last run that judged a model set began, or 0',
      () => (lastJudged(runs)?.startedAt?.getTime() ?? 0) / 1000,
    );
  }

  /** Runs if it is due. */
  check(): Promise<void> {
    const { settings, snapshot, workshop } = this.parts;
    return this.inTurn(async () => {
      const input = await snapshot();
      const labelled = input.flows.filter(({ service }) => service !== null);
      const trigger = await findTrigger(
        {
          ...input,
          now: Date.now(),
          runs: this.runs,
          labelled,
          score: (flows) => workshop.run('score', { ...input, flows }),
        },
        settings,
      );
      if (trigger) await this.runNow(trigger);
    });
  }

  /** Runs after any run in progress. It throws only if the service stops. */
  run(trigger: Trigger): Promise<TrainingRun> {
    return this.inTurn(() => this.runNow(trigger));
  }

  private async runNow(trigger: Trigger): Promise<TrainingRun> {
    const { host, store } = this.parts;
    const startedAt = new Date();
    const result = await this.attempt(trigger).catch((error: unknown): Result => {
      host.stopping.throwIfAborted();
      return { outcome: 'failed', reason: (error as Error).message };
    });
    const run = TrainingRun.create({
      ...result,
      trigger,
      startedAt,
      seconds: (Date.now() - startedAt.getTime()) / 1000,
    });
    this.runs.unshift(run);
    this.runs.splice(KEPT_RUNS);
    this.count(run.outcome);
    const message = run.outcome === 'promoted' ? 'promoted a better model set' : 'the current model set stays';
    host.log[run.outcome === 'failed' ? 'error' : 'info'](run, message);
    await host.persist('store a training run', () => store.saveRun(run));
    return run;
  }

  private async attempt(trigger: Trigger): Promise<Result> {
    const { settings, snapshot, workshop, registry } = this.parts;
    const { version: oldVersion, ...input } = await snapshot();
    const flows = input.flows.filter(({ service }) => service !== null);
    const fresh = keptSince(lastJudged(this.runs), flows).length;
    if (trigger === 'schedule' && fresh < settings.trainMinFlows) {
      const reason = `too little data: ${fresh} new rule-labelled flows, and a scheduled run takes ${settings.trainMinFlows}`;
      return { outcome: 'too-little-data', reason, oldVersion };
    }
    const attempt = await workshop.run('train', { ...input, flows });
    if ('lack' in attempt) return { outcome: 'too-little-data', reason: attempt.lack, oldVersion };
    const { models, device, objection, oldScore, newScore } = attempt;
    const judged = { oldVersion, oldScore, newScore };
    if (objection !== null) return { ...judged, outcome: 'refused', reason: objection };
    const note = `trainer: from version ${oldVersion}, on the ${device}`;
    const { version: newVersion } = await registry.upload(models, note);
    const reason = 'it is better on the latest traffic';
    if (!settings.autoPromote) return { ...judged, newVersion, outcome: 'stored', reason };
    // Fails if someone has promoted another set meanwhile, which this one has not beaten.
    await registry.promote(newVersion, oldVersion);
    return { ...judged, newVersion, outcome: 'promoted', reason };
  }
}
