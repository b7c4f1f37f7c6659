import { OTHER_APPLICATION } from '@flowsieve/catalog';
import { FlowsieveError } from '@flowsieve/errors';
import type { Example } from '../data/examples.ts';
import { groupBy } from '../group-by.ts';
import { APPLICATION_RECIPE, type Lesson, SERVICE_RECIPE } from './shape-model.ts';

const MIN_FLOWS_PER_LABEL = 10;
const SAMPLES_PER_FLOW = 350;
const SERVICE_SAMPLES = { least: 50_000, most: 3_000_000 };
/** Of the service model's samples, for an application model with all of the flows. Smaller ones get fewer. */
const APPLICATION_SAMPLE_SHARE = 0.5;

export interface Lessons {
  service: Lesson;
  applications: Map<string, Lesson>;
}

/** All the examples decide which labels there are, and only those `shown` are learned from. */
export function planLessons(
  examples: Example[],
  shown: Example[],
  samples: number = defaultSamples(examples),
): Lessons {
  const seen = new Set(shown);
  const onlySeen = (groups: Map<string, Example[]>): Map<string, Example[]> =>
    new Map([...groups].map(([label, own]) => [label, own.filter((example) => seen.has(example))]));
  const services = groupLabels(examples, ({ service }) => service, MIN_FLOWS_PER_LABEL);
  if (services.size < 2) throw tooLittleData(examples);
  const applications = new Map<string, Lesson>();
  for (const [service, own] of services) {
    const known = groupLabels(own, ({ application }) => application, MIN_FLOWS_PER_LABEL);
    if (![...known.keys()].some((application) => application !== OTHER_APPLICATION)) continue;
    // Other services' flows and this one's rare applications show the model what it does not know.
    const strangers = shown.filter(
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

function defaultSamples({ length }: Example[]): number {
  return Math.min(SERVICE_SAMPLES.most, Math.max(SERVICE_SAMPLES.least, SAMPLES_PER_FLOW * length));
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
