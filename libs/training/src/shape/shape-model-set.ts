import { FlowsieveError } from '@flowsieve/errors';
import type { TrackerOptions } from '@flowsieve/flows';
import { type Backend, Classifier, embeddingWidth, isUsable, type Model, type ModelSet } from '@flowsieve/models';
import type { Example } from '../data/examples.ts';
import type { Split } from '../data/hold-out.ts';
import type { OnProgress, OnStepProgress } from '../learning/fit.ts';
import { adaptModel } from '../on-site/adapt-model.ts';
import { type Memory, recall } from '../on-site/memories.ts';
import type { Random } from '../random.ts';
import { type Calibration, calibrateApplications, calibrateServices, type Trial } from './calibration.ts';
import { planLessons } from './lessons.ts';
import { type Lesson, trainShapeModel, windowsOf } from './shape-model.ts';

/** Training reads every flow's windows, and more of them than a verdict does. */
export const TRAINING_TRACKER_OPTIONS: TrackerOptions = { keepAllWindows: true, laterWindows: 7 };

/** Recalling a prototype costs about as much as training on this many samples. */
const SAMPLES_PER_MEMORY = 80;

interface TrainingOptions {
  /** The models to start from. Without them, training starts from random weights. */
  old?: ModelSet;
  /** How many matrices the service model sees. */
  samples?: number;
}

export function isLearnable({ report }: Pick<Example, 'report'>): boolean {
  return report.windows.some(isUsable);
}

/** A trial set learns from the earlier examples and is calibrated on the latest. A final set may then learn from all. */
export class ShapeTraining {
  private readonly backend: Backend;
  private readonly split: Split;
  private readonly options: TrainingOptions;
  private readonly random: Random;
  private readonly memories = new Map<Model, Memory[]>();

  constructor(backend: Backend, split: Split, options: TrainingOptions, random: Random) {
    if (options.old && (options.old.representation !== 'shape' || prototypeCount(options.old.service) === 0))
      throw new FlowsieveError('precondition', "training cannot start from models in the paper's form");
    this.backend = backend;
    this.split = split;
    this.options = options;
    this.random = random;
  }

  async trial(onProgress: OnStepProgress): Promise<ModelSet> {
    const { latest } = this.split;
    const { old } = this.options;
    const { service, applications } = await this.train(this.split.earlier, onProgress);
    const ofService = calibrateServices(this.tryOut(service, latest, 'service'), old?.service);
    const trials = new Map(
      [...applications].map(([id, model]) => [
        id,
        this.tryOut(
          model,
          latest.filter((each) => each.service === id),
          'application',
        ),
      ]),
    );
    const ofApplications = calibrateApplications(trials, old?.applications);
    return this.withUntouched({ ...service, ...ofService }, applications, (id) => ofApplications.get(id));
  }

  /** Takes over the calibration of the `trial` set. */
  async final(trial: ModelSet, onProgress: OnStepProgress): Promise<ModelSet> {
    const { service, applications } = await this.train(this.split.all, onProgress);
    const { calibration, threshold } = trial.service;
    return this.withUntouched({ ...service, calibration, threshold }, applications, (id) => trial.applications.get(id));
  }

  /** The old application models of services that had nothing to teach stay as they are. */
  private withUntouched(
    service: Model,
    trained: Map<string, Model>,
    calibrationOf: (service: string) => Calibration | undefined,
  ): ModelSet {
    const applications = new Map(this.options.old?.applications);
    for (const [id, model] of trained) {
      const { calibration, threshold } = calibrationOf(id) ?? model;
      applications.set(id, { ...model, calibration, threshold });
    }
    return { representation: 'shape', service, applications };
  }

  private async train(shown: Example[], onProgress: OnStepProgress): Promise<Omit<ModelSet, 'representation'>> {
    const { old, samples } = this.options;
    const lessons = planLessons(this.split.all, shown, samples, old);
    const jobs = [
      { id: 'services', lesson: lessons.service, from: old?.service },
      ...[...lessons.applications].map(([id, lesson]) => ({ id, lesson, from: old?.applications.get(id) })),
    ];
    const total = jobs.reduce((sum, { lesson, from }) => sum + lesson.samples + this.recallCost(from), 0);
    let done = 0;
    const models: [string, Model][] = [];
    for (const { id, lesson, from } of jobs) {
      const stage = (cost: number): OnProgress => {
        const before = done;
        done += cost;
        return (fraction) => {
          onProgress((before + fraction * cost) / total, id);
        };
      };
      models.push([id, await this.learn(lesson, from, stage(this.recallCost(from)), stage(lesson.samples))]);
    }
    return { service: models[0][1], applications: new Map(models.slice(1)) };
  }

  private async learn(lesson: Lesson, old: Model | undefined, onRecall: OnProgress, onFit: OnProgress): Promise<Model> {
    const { backend, random } = this;
    if (!old) return trainShapeModel(backend, lesson, random, onFit);
    const memories =
      this.memories.get(old) ?? (await recall(backend, old, windowsOf(this.split.earlier), random, onRecall));
    this.memories.set(old, memories);
    return adaptModel(backend, old, memories, lesson, random, onFit);
  }

  private recallCost(old: Model | undefined): number {
    return !old || this.memories.has(old) ? 0 : SAMPLES_PER_MEMORY * prototypeCount(old);
  }

  private tryOut(model: Model, examples: Example[], level: 'service' | 'application'): Trial[] {
    const labelled = examples.filter((example) => example[level] !== null);
    const classifier = new Classifier(this.backend, 'shape', model);
    const predictions = classifier.predict(labelled.map(({ report }) => report));
    classifier.dispose();
    return predictions.flatMap((prediction, index) =>
      prediction ? [{ score: prediction.score, right: prediction.label === labelled[index][level] }] : [],
    );
  }
}

function prototypeCount({ layers, prototypes }: Model): number {
  return prototypes.reduce((sum, { length }) => sum + length, 0) / embeddingWidth(layers);
}
