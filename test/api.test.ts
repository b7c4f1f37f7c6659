import { createReadStream, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type * as Api from '../services/cli/src/api.ts';
import { classify, ROOT, SAMPLE } from './cli.ts';

const { createClassifier, FlowsieveError } = createRequire(import.meta.url)('flowsieve') as typeof Api;
const sample = readFileSync(join(ROOT, SAMPLE));
const classifier = await createClassifier();

async function collect(flows: AsyncIterable<Api.Flow>, into: Api.Flow[] = []) {
  for await (const flow of flows) into.push(flow);
  return into;
}

test("gives the command's rows for bytes and for a stream, also at once", async () => {
  const expected = classify(['-'], sample);
  const captures = [sample, createReadStream(join(ROOT, SAMPLE))];
  expect(await Promise.all(captures.map((each) => collect(classifier.classify(each))))).toEqual([expected, expected]);
});

test('declares every field of a row', async () => {
  const [flow] = await collect(classifier.classify(sample));
  const declarations = readFileSync(join(ROOT, 'services/cli/dist/api.d.cts'), 'utf8');
  const fields = /interface Flow \{(.*?)\n\}/s.exec(declarations)?.[1].match(/^\s*\w+(?=\??:)/gm);
  expect(fields?.map((field) => field.trim())).toEqual(Object.keys(flow));
});

test("takes the command's options", async () => {
  const modelOnly = await createClassifier({ modelOnly: true });
  expect(await collect(modelOnly.classify(sample))).toEqual(classify(['--model-only', '-'], sample));
});

test('yields the flows before any damage, and then throws', async () => {
  const flows: Api.Flow[] = [];
  const damaged = Buffer.concat([sample, Buffer.alloc(64, 0xff)]);
  await expect(collect(classifier.classify(damaged), flows)).rejects.toBeInstanceOf(FlowsieveError);
  expect(flows).toHaveLength(classify([SAMPLE]).length);
  await expect(collect(classifier.classify('missing.pcap'))).rejects.toThrow('missing.pcap: no such file');
});

test('says where a capture was cut off', async () => {
  const offsets: number[] = [];
  await collect(classifier.classify(Buffer.concat([sample, Buffer.alloc(3)]), (offset) => offsets.push(offset)));
  expect(offsets).toEqual([sample.length]);
});

test('may be left early', async () => {
  const stream = createReadStream(join(ROOT, SAMPLE));
  const flows = classifier.classify(stream);
  expect((await flows.next()).done).toBe(false);
  await flows.return();
  await expect.poll(() => stream.destroyed).toBe(true);
});
