// The flows that a model was trained on are not at hand, but its prototypes say where they lay. A search finds made-up
// windows that lie there too, and those stand in for the flows.
import { setImmediate } from 'node:timers/promises';
import type { PacketWindow } from '@flowsieve/flows';
import { type Backend, Classifier, embeddingWidth, type Model } from '@flowsieve/models';
import type { OnProgress } from '../learning/fit.ts';
import type { Random } from '../random.ts';
import { dot, nearestRows, rowsOf, toUnits } from '../shape/prototypes.ts';
import { mutate, randomWindow } from './mutate.ts';

export interface Memory {
  label: string;
  prototype: Float32Array;
  window: PacketWindow;
}

/** These reach a mean cosine of 0.96. Three times as many reach 0.98, and save little more. */
const ROUNDS = 300;
const RANDOM_STARTS = 3000;
const MAX_REAL_STARTS = 3000;

/** One for each prototype, by hill climbing. Starting from the site's `real` windows puts memories beside them, where
 * learning would do most harm: without that, a model forgets ten times as much. */
export async function recall(
  backend: Backend,
  model: Model,
  real: readonly PacketWindow[],
  random: Random,
  onProgress: OnProgress,
): Promise<Memory[]> {
  const width = embeddingWidth(model.layers);
  const classifier = new Classifier(backend, 'shape', model);
  const embed = (windows: PacketWindow[]): Float32Array => toUnits(classifier.run(windows).embeddings, width);
  const starts = [
    ...random.shuffled(real).slice(0, MAX_REAL_STARTS),
    ...Array.from({ length: RANDOM_STARTS }, () => randomWindow(model.side, random)),
  ];
  const startUnits = embed(starts);
  const byLabel = model.prototypes.map((own, output) => {
    const nearest = nearestRows(backend, own, startUnits, width);
    return rowsOf(own, width).map((prototype, row) => ({
      label: model.labels[output] ?? '',
      prototype,
      window: starts[nearest[row]],
      output,
      cosine: -1,
    }));
  });
  const memories = byLabel.flat();
  for (let round = 0; round < ROUNDS; round++) {
    const children = memories.map(({ window, output }) => {
      const donor = random.chance(0.8) ? random.pick(byLabel[output]).window : random.pick(starts);
      return mutate(window, donor, model.side, random);
    });
    const units = embed(children);
    memories.forEach((memory, row) => {
      const cosine = dot(units.subarray(row * width), memory.prototype);
      if (cosine > memory.cosine) [memory.window, memory.cosine] = [children[row], cosine];
    });
    onProgress((round + 1) / ROUNDS);
    await setImmediate();
  }
  classifier.dispose();
  return memories;
}
