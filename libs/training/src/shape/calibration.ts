import { confidenceOf, type Model } from '@flowsieve/models';

export type Calibration = Pick<Model, 'calibration' | 'threshold'>;

/** A held-out flow. */
export interface Trial {
  score: number;
  right: boolean;
}

/** How strict a level is. The first two are shares of held-out flows. */
interface Strictness {
  maxWrong: number;
  /** Even a model that made no mistake must turn its oddest flows away, or it would accept any stranger. */
  leastRejected: number;
  /** Where every flow is easy, the oddest are not odd, and a threshold among them would shut out a whole label. */
  mostThreshold: number;
}

const SERVICES: Strictness = { maxWrong: 0.02, leastRejected: 0.05, mostThreshold: 0.95 };
const ALL_APPLICATIONS: Strictness = { ...SERVICES, leastRejected: 0.03 };
const ONE_SERVICES_APPLICATIONS: Strictness = { ...SERVICES, maxWrong: 0.03, leastRejected: 0 };
/** A site's own flows are easy, and a threshold that suits only them would shut out what the old model knew. */
const ON_SITE = { mostThreshold: 0.7 };

/** What calibration gives on varied data. It stands where too few flows are held out to say better. */
export const UNCALIBRATED: Calibration = { calibration: { slope: 0.75, intercept: -1.5 }, threshold: 0.8 };

const MIN_TRIALS = 30;
/** Fewer may all be of one application. */
const TRIALS_TO_OVERRULE = 200;
/** How many flows' worth of evidence it takes to move away from the prior. */
const PRIOR_STRENGTH = 2;
const NEWTON_STEPS = 50;
/** A model never answers when it is likelier wrong than right. */
const LEAST_THRESHOLD = 0.5;

/** `prior` is what holds until the trials say otherwise. */
export function calibrate(
  trials: readonly Trial[],
  { maxWrong, leastRejected, mostThreshold }: Strictness,
  prior: Calibration = UNCALIBRATED,
): Calibration {
  if (trials.length < MIN_TRIALS) return { calibration: prior.calibration, threshold: prior.threshold };
  const calibration = fitLogistic(trials, prior.calibration);
  const sorted = trials.toSorted((a, b) => b.score - a.score);
  let kept = 1;
  for (let wrong = 0; kept < (1 - leastRejected) * sorted.length; kept++) {
    if (!sorted[kept].right && ++wrong > maxWrong * sorted.length) break;
  }
  const threshold = confidenceOf(calibration, sorted[kept - 1].score);
  return { calibration, threshold: Math.min(mostThreshold, Math.max(LEAST_THRESHOLD, threshold)) };
}

export function calibrateServices(trials: readonly Trial[], old?: Calibration): Calibration {
  return calibrate(trials, { ...SERVICES, ...(old && ON_SITE) }, old);
}

/**
 * Many services hold out few flows, so all are calibrated together. One that then gets too many wrong is made stricter:
 * calling applications are alike, and smart plugs are not. An `old` model's caution stands until many trials say otherwise.
 */
export function calibrateApplications(
  trials: ReadonlyMap<string, Trial[]>,
  old?: ReadonlyMap<string, Calibration>,
): Map<string, Calibration> {
  const pooled = calibrate([...trials.values()].flat(), { ...ALL_APPLICATIONS, ...(old && ON_SITE) });
  return new Map(
    [...trials].map(([service, own]) => {
      const { calibration, threshold } = (own.length < TRIALS_TO_OVERRULE && old?.get(service)) || pooled;
      const prior = { calibration, threshold };
      const wrong = own.filter(({ score, right }) => !right && confidenceOf(calibration, score) >= threshold);
      const isTooLax = wrong.length > ONE_SERVICES_APPLICATIONS.maxWrong * own.length;
      return [service, isTooLax ? calibrate(own, ONE_SERVICES_APPLICATIONS, prior) : prior];
    }),
  );
}

/** Platt scaling, by Newton's method with short steps. The prior keeps it finite when every trial was right. */
function fitLogistic(trials: readonly Trial[], prior: Model['calibration']): Model['calibration'] {
  const fitted = { ...prior };
  for (let step = 0; step < NEWTON_STEPS; step++) {
    let slopeError = PRIOR_STRENGTH * (fitted.slope - prior.slope);
    let interceptError = PRIOR_STRENGTH * (fitted.intercept - prior.intercept);
    let [squares, products, weights] = [PRIOR_STRENGTH, 0, PRIOR_STRENGTH];
    for (const { score, right } of trials) {
      const confidence = confidenceOf(fitted, score);
      const weight = confidence * (1 - confidence);
      slopeError += (confidence - Number(right)) * score;
      interceptError += confidence - Number(right);
      squares += weight * score * score;
      products += weight * score;
      weights += weight;
    }
    const determinant = squares * weights - products * products;
    const slopeStep = (weights * slopeError - products * interceptError) / determinant;
    const interceptStep = (squares * interceptError - products * slopeError) / determinant;
    const damping = Math.max(1, 5 * Math.abs(slopeStep), Math.abs(interceptStep));
    // A higher score must never mean a lower confidence.
    fitted.slope = Math.max(0.05, fitted.slope - slopeStep / damping);
    fitted.intercept -= interceptStep / damping;
  }
  return fitted;
}
