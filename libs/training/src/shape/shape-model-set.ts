import type { TrackerOptions } from '@flowsieve/flows';
import { type Backend, Classifier, isUsable, type Model, type ModelSet } from '@flowsieve/models';
import type { Example } from '../data/examples.ts';
import { holdOutLatest } from '../data/hold-out.ts';
import type { OnStepProgress } from '../learning/fit.ts';
import type { Random } from '../random.ts';
import { calibrate, type Strictness, type Trial } from './calibration.ts';
import { type Lessons, planLessons } from './lessons.ts';
import { type Lesson, trainShapeModel } from './shape-model.ts';

/** Training reads every flow's windows, and more of them than a verdict does. */
export const TRAINING_TRACKER_OPTIONS: TrackerOptions = { keepAllWindows: true, laterWindows: 7 };

export interface HeldOut {
  /** Trained without `examples`, so that it can be scored on them. */
  models: ModelSet;
  examples: Example[];
}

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
  const examples = all.filter(({ report }) => report.windows.some(isUsable));
  const { earlier, latest } = holdOutLatest(examples);
  const train = (seen: Example[], pass: number, step: string): Promise<ModelSet> => {
    const lessons = planLessons(examples, seen, samples);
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
