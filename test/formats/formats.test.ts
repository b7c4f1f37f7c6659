import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { READERS } from './read.ts';

const FIXTURES = join(import.meta.dirname, 'fixtures');

describe.each(readdirSync(FIXTURES))('what release %s stored', (release) => {
  const folder = join(FIXTURES, release);
  // Another processor may round a confidence otherwise.
  const expected = JSON.parse(readFileSync(join(folder, 'expected.json'), 'utf8'), (key, value: unknown): unknown =>
    key === 'confidence' ? expect.closeTo(value as number, 3) : value,
  ) as Record<string, object>;

  it.each(Object.keys(expected))('is read as it was: %s', async (format) => {
    expect(JSON.parse(JSON.stringify(await READERS[format](folder)))).toMatchObject(expected[format]);
  });
});
