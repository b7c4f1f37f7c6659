// Trains without labels on every other capture of a network, and scores the rest with names hidden. Then the other way round.
import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { RuleSet } from '@flowsieve/catalog';
import { percent, textTable } from '@flowsieve/export';
import { CaptureFlows } from '@flowsieve/flows';
import { loadBackend, type ModelSet, readModelSet } from '@flowsieve/models';
import { evaluate, findLabelledCaptures, type LabelledCapture, readExamples } from '@flowsieve/training';
import { catalog, QUIET } from './labelled-flows.ts';
import { FLOWSIEVE } from './programs.ts';

const [siteFolder, knownFolder, ...trainOptions] = process.argv.slice(2);
if (!knownFolder) {
  console.error('usage: npm run bench:learning -- NEW_NETWORK_DIR KNOWN_NETWORK_DIR [TRAIN_OPTION...]');
  process.exit(2);
}

const backend = await loadBackend('wasm');
const shipped = await readModelSet(fileURLToPath(new URL('../models/default', import.meta.url)));
const site = await findLabelledCaptures([siteFolder], catalog);
const known = await findLabelledCaptures([knownFolder], catalog);
const halves = [0, 1].map((half) => site.filter((_, index) => index % 2 === half));

const startedAt = performance.now();
const trained = await Promise.all(halves.map(train));
const seconds = (performance.now() - startedAt) / 1000;
const onSite = [await sideBySide(halves[1], trained[0]), await sideBySide(halves[0], trained[1])];
const onKnown = [await sideBySide(known, trained[0]), await sideBySide(known, trained[1])];

const rows = Object.entries({ 'new network': onSite, 'known networks': onKnown }).flatMap(([name, [first, second]]) =>
  Object.entries({ first, second, mean: first.map((value, column) => (value + second[column]) / 2) }).map(
    ([run, shares]) => [`${name}, ${run}`, ...shares.map((share) => percent(share))],
  ),
);
const header = ['', 'RIGHT', 'AFTER', 'WRONG', 'AFTER', 'FEWER MISSED', 'APPLICATION RIGHT', 'AFTER', 'WRONG', 'AFTER'];
console.log(`${textTable([header, ...rows], 'l')}\nThe two trainings, side by side, took ${seconds.toFixed(0)} s.`);

/** Captures that are named one by one have no labels file. */
async function train(captures: LabelledCapture[]): Promise<ModelSet> {
  const out = mkdtempSync(join(tmpdir(), 'flowsieve-bench-'));
  try {
    const paths = captures.map(({ path }) => path);
    await promisify(execFile)(process.execPath, [FLOWSIEVE, 'train', ...paths, '--out', out, ...trainOptions]);
    return await readModelSet(out);
  } finally {
    rmSync(out, { recursive: true });
  }
}

async function sideBySide(captures: LabelledCapture[], models: ModelSet): Promise<number[]> {
  const examples = await readExamples(
    captures,
    new CaptureFlows({ rules: new RuleSet(catalog), hideNames: true }),
    QUIET,
  );
  const both = [shipped, models].map((each) => evaluate(backend, each, catalog, examples));
  const [services, applications] = (['service', 'application'] as const).map((level) => [
    ...both.map((each) => each[level].by_flows.right),
    ...both.map((each) => each[level].by_flows.wrong),
  ]);
  return [...services, 1 - (1 - services[1]) / (1 - services[0]), ...applications];
}
