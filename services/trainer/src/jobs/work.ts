import type { Catalog } from '@flowsieve/catalog';
import { discover, type Grouping } from '@flowsieve/discovery';
import { type BackendChoice, loadBackend, type ModelSet } from '@flowsieve/models';
import type { HeldOutScore } from '@flowsieve/proto/trainer';
import {
  compare,
  evaluateWithoutRules,
  type Evaluation,
  type Figures,
  holdOutLast,
  MIN_HELD_OUT,
  type OnStepProgress,
  Random,
  ShapeTraining,
  tooFewToJudge,
  TooLittleData,
} from '@flowsieve/training';
import { type KeptFlow, reportOf } from '../sample/kept-flow.ts';
import { fairExamples } from './examples.ts';

export interface JobInput {
  backend: BackendChoice;
  catalog: Catalog;
  models: ModelSet;
  flows: KeptFlow[];
  samples: number | undefined;
  seed: number;
}

type Attempt =
  | { lack: string }
  | { models: ModelSet; device: string; objection: string | null; oldScore: HeldOutScore; newScore: HeldOutScore };

/** What the worker can do. */
export const JOBS = { train, score, group };

/** The set that is judged is the set that is handed back, so the held-out flows stay unseen for the next run too. */
async function train({ catalog, models: old, ...input }: JobInput, onProgress: OnStepProgress): Promise<Attempt> {
  const split = holdOutLast(fairExamples(input.flows));
  const backend = await loadBackend(input.backend);
  try {
    if (split.latest.length < MIN_HELD_OUT) throw new TooLittleData(tooFewToJudge(split.latest.length));
    const training = new ShapeTraining(backend, split, { old, samples: input.samples }, new Random(input.seed));
    const models = await training.trial(onProgress);
    const [before, after] = [old, models].map((each) => evaluateWithoutRules(backend, each, catalog, split.latest));
    return {
      models,
      device: `${backend.name} backend (${backend.device})`,
      objection: compare(before, after).objection,
      oldScore: summarise(before),
      newScore: summarise(after),
    };
  } catch (error) {
    if (error instanceof TooLittleData) return { lack: error.message };
    throw error;
  }
}

async function score({ backend, models, catalog, flows }: JobInput): Promise<HeldOutScore> {
  return summarise(evaluateWithoutRules(await loadBackend(backend), models, catalog, fairExamples(flows)));
}

async function group({ backend, models, flows }: JobInput, onProgress: OnStepProgress): Promise<Grouping> {
  // A fixed seed, so that the same flows give the same groups.
  return discover(await loadBackend(backend), models, flows.map(reportOf), new Random(1), (fraction) => {
    onProgress(fraction, 'grouping');
  });
}

function summarise({ service }: Evaluation): HeldOutScore {
  const scoreOf = ({ flows, by_flows: { right, wrong } }: Figures): HeldOutScore => ({
    flows,
    right,
    wrong,
    services: {},
  });
  const services = Object.entries(service.labels).map(([id, figures]) => [id, scoreOf(figures)] as const);
  return { ...scoreOf(service), services: Object.fromEntries(services) };
}
