import { FlowsieveError } from '@flowsieve/errors';
import { APPLICATION_SIDE, type Backend, Classifier, SERVICE_SIDE } from '@flowsieve/models';
import { groupBy } from '../group-by.ts';
import type { OnStepProgress } from '../learning/fit.ts';
import type { Random } from '../random.ts';
import type { LabelledPacket } from './labelled-packets.ts';
import { trainPaperModel } from './paper-model.ts';
import type { PaperParameters } from './parameters.ts';
import { type Split, splitByFlowMasked, splitByPacket } from './splits.ts';

/** One service over all draws. */
export interface ServiceAccuracy {
  maximum: number;
  average: number;
  minimum: number;
  /** Mean packets misclassified in a draw, and how many were drawn. */
  errors: number;
  drawn: number;
}

export interface MatrixResult {
  services: Record<string, ServiceAccuracy>;
  /** Mean time to build the matrices and classify them, and how many that was. */
  seconds: number;
  timed_packets: number;
}

export interface Experiments {
  /** The mean of the services' average accuracies. */
  service_full: number;
  service_reduced: number;
  time_saved: number;
  full: MatrixResult;
  reduced: MatrixResult;
  /** Accuracy by `service/application`: of the one service's own classifier, and of the flat one. */
  single_service: Record<string, number>;
  flat: Record<string, number>;
}

export interface Reproduction extends Experiments {
  packets: Record<string, number>;
  parameters: PaperParameters;
  /** The same experiments with flows kept apart and addresses masked. */
  flows_apart: Experiments;
}

// Section IV-B: 100 tests, each on equally many packets of each service, 80% of the smallest.
const DRAWS = 100;
const DRAWN_SHARE = 0.8;
/** The paper takes 50. The mean has settled long before. */
const TIMING_RUNS = 10;
const MODELS = 8;

const serviceOf = ({ service }: LabelledPacket): string => service;
const applicationOf = ({ service, application }: LabelledPacket): string => `${service}/${application}`;

/** Runs the experiments of the paper's section IV, once as it describes them and once without the leak. */
export async function reproduce(
  backend: Backend,
  packets: readonly LabelledPacket[],
  parameters: PaperParameters,
  random: Random,
  onProgress: OnStepProgress,
): Promise<Reproduction> {
  const services = [...groupBy(packets, serviceOf)].map(([id, own]) => ({
    id,
    count: new Set(own.map(applicationOf)).size,
  }));
  const richest = services.sort((a, b) => b.count - a.count).at(0);
  if (services.length < 2 || !richest || richest.count < 2) {
    throw new FlowsieveError('bad-input', 'the experiments need two services, and two applications in one of them');
  }
  let trained = 0;
  const train = async (own: LabelledPacket[], labelOf: typeof serviceOf, side: number): Promise<Classifier> => {
    const model = await trainPaperModel(backend, own, labelOf, side, parameters, random, (fraction) => {
      onProgress((trained + fraction) / MODELS, `model ${trained + 1} of ${MODELS}`);
    });
    trained++;
    return new Classifier(backend, 'bytes', model);
  };

  const run = async ({ train: seen, test }: Split): Promise<Experiments> => {
    const ofRichest = (own: LabelledPacket[]): LabelledPacket[] => own.filter(({ service }) => service === richest.id);
    if (new Set(seen.map(serviceOf)).size < services.length || ofRichest(seen).length === 0) {
      throw new FlowsieveError('bad-input', 'too few flows: each service needs some to train on and some to test');
    }
    const classifiers = [await train(seen, serviceOf, APPLICATION_SIDE), await train(seen, serviceOf, SERVICE_SIDE)];
    const [full, reduced] = timeInTurns(classifiers, test).map((seconds, index) => ({
      services: drawAccuracies(hitsBy(classifiers[index], test, serviceOf), random),
      seconds,
      timed_packets: test.length,
    }));
    const single = await train(ofRichest(seen), applicationOf, APPLICATION_SIDE);
    const flat = await train(seen, applicationOf, SERVICE_SIDE);
    const overall = (result: MatrixResult): number =>
      mean(Object.values(result.services).map(({ average }) => average));
    return {
      service_full: overall(full),
      service_reduced: overall(reduced),
      time_saved: 1 - reduced.seconds / full.seconds,
      full,
      reduced,
      single_service: mapValues(hitsBy(single, ofRichest(test), applicationOf), mean),
      flat: mapValues(hitsBy(flat, test, applicationOf), mean),
    };
  };

  return {
    ...(await run(splitByPacket(packets, random))),
    flows_apart: await run(splitByFlowMasked(packets, random)),
    packets: mapValues(groupBy(packets, applicationOf), ({ length }) => length),
    parameters,
  };
}

/** For each true label, a 1 or a 0 for each of its packets. */
function hitsBy(classifier: Classifier, packets: LabelledPacket[], labelOf: typeof serviceOf): Map<string, number[]> {
  return new Map(
    [...groupBy(packets, labelOf)].map(([label, own]) => {
      const predictions = classifier.decide(own.map(({ bytes }) => [{ sample: bytes, weight: 1 }]));
      return [label, predictions.map((prediction) => Number(prediction?.label === label))];
    }),
  );
}

function drawAccuracies(hits: Map<string, number[]>, random: Random): Record<string, ServiceAccuracy> {
  const drawn = Math.ceil(DRAWN_SHARE * Math.min(...[...hits.values()].map(({ length }) => length)));
  return mapValues(hits, (own) => {
    const accuracies = Array.from({ length: DRAWS }, () => mean(random.shuffled(own).slice(0, drawn)));
    const average = mean(accuracies);
    return {
      maximum: Math.max(...accuracies),
      average,
      minimum: Math.min(...accuracies),
      errors: (1 - average) * drawn,
      drawn,
    };
  });
}

/** The first round warms up and is not counted. */
function timeInTurns(classifiers: Classifier[], packets: LabelledPacket[]): number[] {
  const samples = packets.map(({ bytes }) => bytes);
  const seconds = classifiers.map(() => 0);
  for (let round = 0; round <= TIMING_RUNS; round++) {
    for (const [index, classifier] of classifiers.entries()) {
      const startedAt = performance.now();
      classifier.run(samples);
      if (round > 0) seconds[index] += (performance.now() - startedAt) / 1000 / TIMING_RUNS;
    }
  }
  return seconds;
}

function mean(values: number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

function mapValues<From, To>(map: Map<string, From>, convert: (value: From) => To): Record<string, To> {
  return Object.fromEntries([...map].map(([key, value]) => [key, convert(value)]));
}
