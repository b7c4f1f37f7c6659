import { OTHER_APPLICATION } from '@flowsieve/catalog';
import { FlowsieveError } from '@flowsieve/errors';
import type { TrackerOptions } from '@flowsieve/flows';
import { type Backend, Classifier, type Model, type ModelSet } from '@flowsieve/models';
import type { Example } from '../data/examples.ts';
import { holdOutLatest } from '../data/hold-out.ts';
import { groupBy } from '../group-by.ts';
import type { OnStepProgress } from '../learning/fit.ts';
import type { Random } from '../random.ts';
import { calibrate, type Strictness, type Trial } from './calibration.ts';
import { APPLICATION_RECIPE, type Lesson, SERVICE_RECIPE, trainShapeModel } from './shape-model.ts';

/** Training reads every flow's windows, and more of them than a verdict does. */
export const TRAINING_TRACKER_OPTIONS: TrackerOptions = { keepAllWindows: true, laterWindows: 7 };

export interface HeldOut {
  /** Trained without `examples`, so that it can be scored on them. */
  models: ModelSet;
  examples: Example[];
}

const MIN_FLOWS_PER_LABEL = 10;
const SAMPLES_PER_FLOW = 250;
const SERVICE_SAMPLES = { least: 50_000, most: 2_000_000 };
/** Of the service model's samples, for an application model with all of the flows. Smaller ones get fewer. */
const APPLICATION_SAMPLE_SHARE = 0.5;
const SERVICE_STRICTNESS: Strictness = { maxWrong: 0.02, leastRejected: 0.05 };
const APPLICATION_STRICTNESS: Strictness = { maxWrong: 0.02, leastRejected: 0.03 };

/** Trains twice: without the latest captures, to calibrate on them, and then on everything. */
export async function trainShapeModelSet(
  backend: Backend,
  all: readonly Example[],
  samples: number | undefined,
  random: Random,
  onProgress: OnStepProgress,
): Promise<{ models: ModelSet; heldOut: HeldOut }> {
  const examples = all.filter(({ report }) => report.windows.length > 0);
  const services = groupLabels(examples, ({ service }) => service, MIN_FLOWS_PER_LABEL);
  if (services.size < 2) throw tooLittleData(examples);
  const budget =
    samples ?? Math.min(SERVICE_SAMPLES.most, Math.max(SERVICE_SAMPLES.least, SAMPLES_PER_FLOW * examples.length));
  const { earlier, latest } = holdOutLatest(examples);
  const train = (seen: Example[], pass: number, step: string): Promise<ModelSet> => {
    const lessons = planLessons(examples, new Set(seen), budget);
    return trainLessons(backend, lessons, random, (fraction, model) => {
      onProgress((pass + fraction) / 2, `${step}: ${model}`);
    });
  };
  const trial = await train(earlier, 0, 'trial');
  const final = await train(examples, 1, 'final');

  const service = calibrate(
    tryOut(backend, trial.service, latest, (each) => each.service),
    SERVICE_STRICTNESS,
  );
  // Most services hold out too few flows for a calibration of their own.
  const applicationTrials = [...trial.applications].flatMap(([id, model]) =>
    tryOut(
      backend,
      model,
      latest.filter((each) => each.service === id),
      (each) => each.application,
    ),
  );
  const application = calibrate(applicationTrials, APPLICATION_STRICTNESS);
  const calibrated = (models: ModelSet): ModelSet => ({
    ...models,
    service: { ...models.service, ...service },
    applications: new Map([...models.applications].map(([id, model]) => [id, { ...model, ...application }])),
  });
  return { models: calibrated(final), heldOut: { models: calibrated(trial), examples: latest } };
}

interface Lessons {
  service: Lesson;
  applications: Map<string, Lesson>;
}

/** All the examples decide which labels there are, so that both passes train the same models. */
function planLessons(examples: Example[], seen: Set<Example>, samples: number): Lessons {
  const onlySeen = (groups: Map<string, Example[]>): Map<string, Example[]> =>
    new Map([...groups].map(([label, own]) => [label, own.filter((example) => seen.has(example))]));
  const services = groupLabels(examples, ({ service }) => service, MIN_FLOWS_PER_LABEL);
  const applications = new Map<string, Lesson>();
  for (const [service, own] of services) {
    const known = groupLabels(own, ({ application }) => application, MIN_FLOWS_PER_LABEL);
    if (![...known.keys()].some((application) => application !== OTHER_APPLICATION)) continue;
    // Other services' flows and this one's rare applications show the model what it does not know.
    const strangers = [...seen].filter(
      (each) => each.service !== service || (each.application !== null && !known.has(each.application)),
    );
    const share = APPLICATION_SAMPLE_SHARE * Math.sqrt(own.length / examples.length);
    applications.set(service, {
      recipe: APPLICATION_RECIPE,
      known: onlySeen(known),
      strangers,
      samples: share * samples,
    });
  }
  return { service: { recipe: SERVICE_RECIPE, known: onlySeen(services), strangers: [], samples }, applications };
}

async function trainLessons(
  backend: Backend,
  lessons: Lessons,
  random: Random,
  onProgress: OnStepProgress,
): Promise<ModelSet> {
  const total = [lessons.service, ...lessons.applications.values()].reduce((sum, { samples }) => sum + samples, 0);
  let done = 0;
  const learn = async (name: string, lesson: Lesson): Promise<Model> => {
    const model = await trainShapeModel(backend, lesson, random, (fraction) => {
      onProgress((done + fraction * lesson.samples) / total, name);
    });
    done += lesson.samples;
    return model;
  };
  const models: ModelSet = {
    representation: 'shape',
    service: await learn('services', lessons.service),
    applications: new Map(),
  };
  for (const [service, lesson] of lessons.applications) models.applications.set(service, await learn(service, lesson));
  return models;
}

function tryOut(
  backend: Backend,
  model: Model,
  examples: Example[],
  labelOf: (example: Example) => string | null,
): Trial[] {
  const labelled = examples.filter((example) => labelOf(example) !== null);
  const classifier = new Classifier(backend, 'shape', model);
  const predictions = classifier.predict(labelled.map(({ report }) => report));
  classifier.dispose();
  return predictions.flatMap((prediction, index) =>
    prediction ? [{ score: prediction.score, right: prediction.label === labelOf(labelled[index]) }] : [],
  );
}

/** In the order of the labels' names. */
function groupLabels(
  examples: Example[],
  labelOf: (example: Example) => string | null,
  least: number,
): Map<string, Example[]> {
  const groups = [...groupBy(examples, labelOf)].filter((group): group is [string, Example[]] => group[0] !== null);
  return new Map(groups.filter(([, own]) => own.length >= least).sort(([a], [b]) => (a < b ? -1 : 1)));
}

function tooLittleData(examples: Example[]): FlowsieveError {
  const counts = [...groupLabels(examples, ({ service }) => service, 1)].map(
    ([service, own]) => `${service} ${own.length}`,
  );
  return new FlowsieveError(
    'bad-input',
    `too little data: training needs 2 services with ${MIN_FLOWS_PER_LABEL} labelled flows each, and found ${counts.join(', ') || 'none'}`,
  );
}
