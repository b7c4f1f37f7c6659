import { OTHER_APPLICATION } from '@flowsieve/catalog';
import { FlowsieveError } from '@flowsieve/errors';
import type { Model, ModelSet } from '@flowsieve/models';
import type { Example } from '../data/examples.ts';
import { groupBy } from '../group-by.ts';
import { APPLICATION_RECIPE, type Lesson, type Recipe, SERVICE_RECIPE } from './shape-model.ts';

export const MIN_FLOWS_PER_LABEL = 10;
/** The service model's samples, from random weights and from a trained model. */
const FROM_SCRATCH = { perFlow: 350, least: 50_000, most: 3_000_000 };
const FROM_MODELS = { perFlow: 200, least: 200_000, most: 1_000_000 };
/** Of the service model's samples, for an application model with all of the flows. Smaller ones get fewer. */
const APPLICATION_SAMPLE_SHARE = 0.5;
/** When adapting. Fewer steps do not move a trained model to a new application. */
const LEAST_APPLICATION_SAMPLES = 40_000;

interface Lessons {
  service: Lesson;
  applications: Map<string, Lesson>;
}

/**
 * All the examples decide which labels there are, and only those `shown` are learned from. The labels of the `old`
 * models stay, even with no example.
 */
export function planLessons(
  examples: Example[],
  shown: Example[],
  wantedSamples: number | undefined,
  old?: ModelSet,
): Lessons {
  const { perFlow, least, most } = old ? FROM_MODELS : FROM_SCRATCH;
  const samples = wantedSamples ?? Math.min(most, Math.max(least, perFlow * examples.length));
  // A set has one format, so a model that is added to an older set takes that.
  const inFormat = (recipe: Recipe): Recipe => ({ ...recipe, format: (old?.service ?? recipe).format });
  const seen = new Set(shown);
  const onlySeen = (groups: Map<string, Example[]>): Map<string, Example[]> =>
    new Map([...groups].map(([label, own]) => [label, own.filter((example) => seen.has(example))]));
  const services = groupLabels(examples, ({ service }) => service, old?.service);
  const taught = [...services].filter(([, own]) => own.length >= MIN_FLOWS_PER_LABEL);
  const needed = old ? 1 : 2;
  if (taught.length < needed) throw tooLittleData(examples, needed);
  const applications = new Map<string, Lesson>();
  for (const [service, own] of taught) {
    const known = groupLabels(own, ({ application }) => application, old?.applications.get(service));
    const isWorthAModel = [...known].some(
      ([application, { length }]) => application !== OTHER_APPLICATION && length >= MIN_FLOWS_PER_LABEL,
    );
    if (!isWorthAModel) continue;
    // Other services' flows and this one's rare applications show the model what it does not know.
    const strangers = shown.filter(
      (each) => each.service !== service || (each.application !== null && !known.has(each.application)),
    );
    const share = APPLICATION_SAMPLE_SHARE * Math.sqrt(own.length / examples.length);
    applications.set(service, {
      recipe: inFormat(APPLICATION_RECIPE),
      known: onlySeen(known),
      strangers,
      samples: Math.max(share * samples, old ? Math.min(samples, LEAST_APPLICATION_SAMPLES) : 0),
    });
  }
  return {
    service: { recipe: inFormat(SERVICE_RECIPE), known: onlySeen(services), strangers: [], samples },
    applications,
  };
}

/** The labels that have enough examples or that the `old` model knows, in the order of their names. */
function groupLabels(
  examples: Example[],
  labelOf: (example: Example) => string | null,
  old: Model | undefined,
): Map<string, Example[]> {
  const groups = groupBy(examples, labelOf);
  const common = [...groups].filter(([, own]) => own.length >= MIN_FLOWS_PER_LABEL).map(([label]) => label);
  const labels = [...common, ...(old?.labels ?? [])].filter((label) => label !== null).sort();
  return new Map(labels.map((label) => [label, groups.get(label) ?? []]));
}

export class TooLittleData extends FlowsieveError {
  constructor(cause: string) {
    super('bad-input', `too little data: ${cause}`);
  }
}

function tooLittleData(examples: Example[], services: number): TooLittleData {
  const counts = [...groupBy(examples, ({ service }) => service)].map(([service, own]) => `${service} ${own.length}`);
  const wanted =
    services === 1
      ? `a service with ${MIN_FLOWS_PER_LABEL} labelled flows`
      : `${services} services with ${MIN_FLOWS_PER_LABEL} labelled flows each`;
  return new TooLittleData(`training needs ${wanted}, and found ${counts.sort().join(', ') || 'none'}`);
}
