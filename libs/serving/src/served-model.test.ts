import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import type { CatalogState } from '@flowsieve/catalog-client';
import { loadBackend, type ModelSet, readModelSet } from '@flowsieve/models';
import { testHost } from '@flowsieve/runtime/testing';
import { expect, test } from 'vitest';
import { loadChosenBackend } from './backend.ts';
import { type ModelSource, serveModel } from './served-model.ts';

const backend = await loadBackend('wasm');
const models = await readModelSet(fileURLToPath(new URL('../../../models/default', import.meta.url)));
const [BROKEN, SLOW] = [13, 14];

async function serving(first: number, objection?: ModelSource['objection']) {
  const listeners: (() => void)[] = [];
  const stateOf = (modelVersion: number, digest = '') => ({ modelVersion, models: { digest } }) as CatalogState;
  const feed = {
    current: stateOf(first),
    onChange: (listener: unknown) => listeners.push(listener as () => void),
    loadModels: (version: number) =>
      version === SLOW
        ? sleep(1000, models)
        : version === BROKEN
          ? Promise.reject(new Error('the weights are damaged'))
          : Promise.resolve<ModelSet>({ ...models, representation: version > 100 ? 'bytes' : 'shape' }),
  };
  const builtIn = { models: () => Promise.resolve(models), catalog: () => Promise.reject(new Error('not needed')) };
  const process = testHost();
  const served = await serveModel(
    { feed, builtIn, objection, patienceMilliseconds: 100 },
    'service',
    backend,
    process.host,
  );
  const promote = (version: number, digest?: string): void => {
    feed.current = stateOf(version, digest);
    for (const listener of listeners) listener();
  };
  return { ...process, served, promote };
}

test('the last of several promotions serves, and the others free their tensors', async () => {
  const { served, promote, metric } = await serving(1);
  const { numTensors } = backend.tf.memory();
  for (const version of [2, 3, 4]) promote(version);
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

test('the built-in set stands in until a slow one has come', async () => {
  const { served } = await serving(SLOW);
  expect(served.version).toBe(0);
  await expect.poll(() => served.version, { timeout: 10_000 }).toBe(SLOW);
});

test('another set under the same number replaces the one in use', async () => {
  const { served, promote } = await serving(1);
  const { classifier } = served;
  promote(1, 'after a restore');
  await expect.poll(() => served.classifier !== classifier).toBe(true);
});

test('--require-gpu refuses a backend that has none', async () => {
  await expect(loadChosenBackend({ backend: 'wasm', requireGpu: true })).rejects.toThrow('has no GPU');
});
