import { fileURLToPath } from 'node:url';
import type { CatalogState } from '@flowsieve/catalog-client';
import { loadBackend, type ModelSet, readModelSet } from '@flowsieve/models';
import { testHost } from '@flowsieve/runtime/testing';
import { expect, test } from 'vitest';
import { loadChosenBackend } from './backend.ts';
import type { Feed } from './feed.ts';
import { type ModelSource, serveModel } from './served-model.ts';

const backend = await loadBackend('wasm');
const models = await readModelSet(fileURLToPath(new URL('../../../models/default', import.meta.url)));
const BROKEN = 13;

async function serving(first: number, objection?: ModelSource['objection']) {
  const listeners: (() => void)[] = [];
  const current = { modelVersion: first } as CatalogState;
  const feed: Feed = {
    current,
    onChange: (listener) => listeners.push(listener as () => void),
    loadModels: (version) =>
      version === BROKEN
        ? Promise.reject(new Error('the weights are damaged'))
        : Promise.resolve<ModelSet>({ ...models, representation: version > 100 ? 'bytes' : 'shape' }),
  };
  const builtIn = { models: () => Promise.resolve(models), catalog: () => Promise.reject(new Error('not needed')) };
  const process = testHost();
  const served = await serveModel({ feed, builtIn, objection }, 'service', backend, process.host);
  const promote = (version: number): void => {
    current.modelVersion = version;
    for (const listener of listeners) listener();
  };
  return { ...process, served, promote };
}

test('the last of several promotions serves, and the others free their tensors', async () => {
  const { served, promote, metric } = await serving(1);
  const { numTensors } = backend.tf.memory();
  [2, 3, 4].forEach(promote);
  await expect.poll(() => metric('model_version')).toBe(4);
  expect(served.version).toBe(4);
  expect(backend.tf.memory().numTensors).toBe(numTensors);
});

test('a set that does not load, or cannot be fed, leaves the last one serving and says why', async () => {
  const { served, promote, logged, metric } = await serving(1, (form) => (form === 'bytes' ? 'no packets' : undefined));
  const { classifier } = served;
  promote(BROKEN);
  await expect.poll(() => logged).toContain('refused a model set: the weights are damaged');
  promote(101);
  await expect.poll(() => logged).toContain('refused a model set: no packets');
  expect(served.version).toBe(1);
  expect(served.classifier).toBe(classifier);
  expect(await metric('model_load_failures_total')).toBe(2);
});

test('at a start, the built-in set stands in for such a one', async () => {
  const { served } = await serving(BROKEN);
  expect(served.version).toBe(0);
  expect(served.classifier?.model).toBe(models.service);
});

test('--require-gpu refuses a backend that has none', async () => {
  await expect(loadChosenBackend({ backend: 'wasm', requireGpu: true })).rejects.toThrow('has no GPU');
});
