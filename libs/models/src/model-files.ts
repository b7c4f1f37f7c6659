import { createHash } from 'node:crypto';
import { mkdir, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { FlowsieveError, namingFile, parseFile } from '@flowsieve/errors';
import * as z from 'zod/mini';
import { APPLICATION_SIDE, MODEL_FORMATS, SERVICE_SIDE } from './matrices/representation.ts';
import { architectureOf, type Model, type ModelSet, REPRESENTATION_NAMES } from './model-set.ts';
import { elementCount, embeddingWidth, weightShapes } from './network.ts';

const MANIFEST_FILE = 'models.json';
/** Little-endian float32: weights, then prototypes, of the service model and then of each application model. */
const WEIGHTS_FILE = 'weights.bin';
/** Fifty times the built-in set. */
const MAX_FILE_BYTES = 256 << 20;
const MAX_LAYERS = 16;
const MAX_WIDTH = 4096;

const count = z.int().check(z.minimum(1), z.maximum(MAX_WIDTH));
const window = { size: z.tuple([count, count]), stride: count };
const layer = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('conv'), ...window, filters: count }),
  z.object({ kind: z.literal('maxPool'), ...window }),
  z.object({ kind: z.literal('dense'), units: count }),
]);
const modelSchema = z.object({
  side: z.literal([SERVICE_SIDE, APPLICATION_SIDE]),
  layers: z.array(layer).check(z.maxLength(MAX_LAYERS)),
  labels: z
    .array(z.nullable(z.string().check(z.regex(/^[a-z\d-]{1,63}$/))))
    .check(z.minLength(2), z.maxLength(MAX_WIDTH)),
  calibration: z.object({ slope: z.number(), intercept: z.number() }),
  prototypeCounts: z.array(z.int().check(z.minimum(0))),
  threshold: z.number().check(z.minimum(0), z.maximum(1)),
});
const manifestSchema = z.object({
  version: z.literal(MODEL_FORMATS, `this release reads model formats ${MODEL_FORMATS.join(' and ')}`),
  representation: z.enum(REPRESENTATION_NAMES),
  weightsSha256: z.string(),
  service: modelSchema,
  applications: z.record(z.string(), modelSchema),
});
type Manifest = z.infer<typeof manifestSchema>;

export async function readModelSet(directory: string): Promise<ModelSet> {
  const manifest = await parseFile(join(directory, MANIFEST_FILE), MAX_FILE_BYTES, parseManifest);
  return parseFile(join(directory, WEIGHTS_FILE), MAX_FILE_BYTES, (bytes) => attachWeights(manifest, bytes));
}

/** The contents of a model set's two files. */
export interface EncodedModelSet {
  manifest: Buffer;
  weights: Buffer;
}

export function decodeModelSet({ manifest, weights }: EncodedModelSet): ModelSet {
  return attachWeights(parseManifest(manifest), weights);
}

export function encodeModelSet({ representation, service, applications }: ModelSet): EncodedModelSet {
  const models = [service, ...applications.values()];
  if (models.some(({ format }) => format !== service.format))
    throw new FlowsieveError('bad-input', 'the models of one set must all have the same format');
  const weights = Buffer.concat(
    models.flatMap((each) => [each.weights, ...each.prototypes]).map((part) => new Uint8Array(part.slice().buffer)),
  );
  // Parsing drops the weights, and proves that the set will load.
  const manifest = manifestSchema.parse({
    version: service.format,
    representation,
    weightsSha256: sha256(weights),
    service: describe(service),
    applications: Object.fromEntries([...applications].map(([id, each]) => [id, describe(each)])),
  });
  return { manifest: Buffer.from(`${JSON.stringify(manifest, null, 2)}\n`), weights };
}

export function writeModelSet(directory: string, models: ModelSet): Promise<void> {
  const { manifest, weights } = encodeModelSet(models);
  const files = { [WEIGHTS_FILE]: weights, [MANIFEST_FILE]: manifest };
  return namingFile(directory, async () => {
    await mkdir(directory, { recursive: true });
    // Both are written before either is replaced, so that a full disk leaves the old set whole.
    for (const [name, data] of Object.entries(files)) await writeFile(join(directory, `${name}.new`), data);
    for (const name of Object.keys(files)) await rename(join(directory, `${name}.new`), join(directory, name));
  });
}

function describe(model: Model): Model & { prototypeCounts: number[] } {
  return { ...model, prototypeCounts: model.prototypes.map(({ length }) => length / embeddingWidth(model.layers)) };
}

function parseManifest(bytes: Buffer): Manifest {
  let data: unknown;
  try {
    data = JSON.parse(new TextDecoder().decode(bytes));
  } catch (error) {
    throw new FlowsieveError('bad-input', 'not a model manifest: it is not JSON', error);
  }
  const result = manifestSchema.safeParse(data);
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  throw new FlowsieveError('bad-input', `not a model manifest: ${issue.path.join('.')}: ${issue.message}`);
}

function attachWeights(manifest: Manifest, bytes: Buffer): ModelSet {
  const mismatch = (): FlowsieveError =>
    new FlowsieveError('bad-input', `damaged, or not the weights of ${MANIFEST_FILE}`);
  if (sha256(bytes) !== manifest.weightsSha256) throw mismatch();
  let at = 0;
  const take = (count: number): Float32Array => {
    const end = at + count * Float32Array.BYTES_PER_ELEMENT;
    if (end > bytes.length) throw mismatch();
    return new Float32Array(new Uint8Array(bytes.subarray(at, (at = end))).buffer);
  };
  const attach = ({ prototypeCounts, ...stored }: Manifest['service']): Model => {
    const fields = { ...stored, format: manifest.version };
    const shapes = weightShapes(architectureOf(manifest.representation, fields));
    if (shapes.flat().some((dimension) => dimension < 1)) throw mismatch();
    const weights = take(shapes.reduce((sum, shape) => sum + elementCount(shape), 0));
    return {
      ...fields,
      weights,
      prototypes: prototypeCounts.map((count) => take(count * embeddingWidth(fields.layers))),
    };
  };
  const service = attach(manifest.service);
  const applications = new Map(Object.entries(manifest.applications).map(([id, fields]) => [id, attach(fields)]));
  if (at !== bytes.length) throw mismatch();
  return { representation: manifest.representation, service, applications };
}

function sha256(bytes: Buffer): string {
  return createHash('sha256').update(bytes).digest('hex');
}
