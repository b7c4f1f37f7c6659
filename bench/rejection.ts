// Leaves each service out of training in turn, and counts how many of its flows the model then turns away.
import { percent, textTable } from '@flowsieve/export';
import { Classifier, isUsable, loadBackend } from '@flowsieve/models';
import { type Example, holdOutLatest, planLessons, Random, trainShapeModel } from '@flowsieve/training';
import { labelledFlows } from './labelled-flows.ts';

const KNOWN_FLOWS_KEPT = 0.95;
/** Fewer give too rough a share. */
const MIN_FLOWS = 100;
/** Half of what the built-in model sees, since ten models are trained. */
const SAMPLES = 1_500_000;

const folder = process.argv.at(2);
if (folder === undefined) {
  console.error('usage: npm run bench:rejection -- TRAINING_DIR');
  process.exit(2);
}

const backend = await loadBackend('auto');
const all = await labelledFlows(folder);
const shares = new Map<string, number>();
for (const service of new Set(all.map((example) => example.service).sort())) {
  const strangers = all.filter((example) => example.service === service);
  if (strangers.length < MIN_FLOWS) continue;
  const others = all.filter((example) => example.service !== service && example.report.windows.some(isUsable));
  const { earlier, latest } = holdOutLatest(others);
  const model = await trainShapeModel(
    backend,
    planLessons(others, earlier, SAMPLES).service,
    new Random(1),
    () => undefined,
  );
  const classifier = new Classifier(backend, 'shape', model);
  const scoresOf = (examples: Example[]): number[] =>
    classifier.predict(examples.map(({ report }) => report)).map((prediction) => prediction?.score ?? -Infinity);
  const threshold = Float64Array.from(scoresOf(latest)).sort()[Math.floor((1 - KNOWN_FLOWS_KEPT) * latest.length)];
  shares.set(service, scoresOf(strangers).filter((score) => score < threshold).length / strangers.length);
  classifier.dispose();
  console.error(`${service} done`);
}
const mean = [...shares.values()].reduce((sum, share) => sum + share, 0) / shares.size;
const rows = [...shares, ['mean', mean] as const].map(([service, share]) => [service, percent(share)]);
console.log(textTable([['LEFT OUT', 'REJECTED'], ...rows], 'l'));
