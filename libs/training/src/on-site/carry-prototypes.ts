import { type Backend, Classifier, embeddingWidth, type Model } from '@flowsieve/models';
import type { Random } from '../random.ts';
import { dot, prototypesOf, rowsOf, toUnits } from '../shape/prototypes.ts';
import { type Lesson, windowsOf } from '../shape/shape-model.ts';
import type { Memory } from './memories.ts';

/** Of the recipe's prototypes for each label: what a site may add, however often it trains. */
const SITE_SHARE = 0.5;

/** The new model's prototypes: the old ones, moved as their memories have moved, and some for the lesson's flows. */
export function carryPrototypes(
  backend: Backend,
  old: Model,
  model: Model,
  memories: readonly Memory[],
  { known, recipe }: Lesson,
  random: Random,
): Float32Array[] {
  const width = embeddingWidth(model.layers);
  const added = SITE_SHARE * recipe.prototypesPerLabel;
  const classifiers = [old, model].map((each) => new Classifier(backend, 'shape', each));
  const prototypes = [...known].map(([label, examples]) => {
    const own = memories.filter((memory) => memory.label === label);
    const windows = own.map(({ window }) => window);
    const [from, to] = classifiers.map((classifier) => toUnits(classifier.run(windows).embeddings, width));
    // An embedding comes out of a ReLU.
    const moved = to.map((value, at) =>
      Math.max(0, own[Math.floor(at / width)].prototype[at % width] + value - from[at]),
    );
    const fresh = prototypesOf(backend, classifiers[1], windowsOf(examples), added, random);
    const rows = [...rowsOf(toUnits(moved, width), width), ...rowsOf(fresh, width)];
    return Float32Array.from(farthestApart(rows, recipe.prototypesPerLabel + added).flatMap((row) => [...row]));
  });
  for (const classifier of classifiers) classifier.dispose();
  return prototypes;
}

/** Drops near twins, so that what is rare on this site outlives what is common. */
function farthestApart(units: Float32Array[], count: number): Float32Array[] {
  if (units.length <= count) return units;
  const kept = [units[0]];
  let nearness = units.map(() => -1);
  while (kept.length < count) {
    nearness = nearness.map((cosine, row) => Math.max(cosine, dot(units[row], kept[kept.length - 1])));
    kept.push(units[nearness.indexOf(Math.min(...nearness))]);
  }
  return kept;
}
