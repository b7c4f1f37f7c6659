import { FlowsieveError } from '@flowsieve/errors';
import { decodeModelSet, type EncodedModelSet, encodeModelSet, type ModelSet } from '@flowsieve/models';
import type * as api from '@flowsieve/proto/models';
import {
  insertVersion,
  listPromotions,
  listVersions,
  popPromotion,
  pushPromotion,
  readFiles,
  readPromoted,
  readVersion,
} from './model-versions.ts';
import type { Replica } from './replica.ts';

/** A set travels in one gRPC message, of at most 64 MiB. */
const MAX_SET_BYTES = 60 << 20;
const MAX_NOTE_LENGTH = 1000;
/** The promoted set, and the one that services are still leaving. */
const CACHED_SETS = 2;
const NO_FILES: EncodedModelSet = { manifest: Buffer.alloc(0), weights: Buffer.alloc(0) };

interface Switch {
  /** The switch happens only if this version is still the promoted one. */
  expectedVersion?: number;
  /** A set of the other representation changes what probes send, and `bytes` is payload. */
  mayChangeRepresentation: boolean;
}

/** A set's files, whole and in parts. */
interface Downloads {
  all: EncodedModelSet;
  service: EncodedModelSet;
  applications: Map<string, EncodedModelSet>;
}

export class ModelRegistry {
  private readonly replica: Replica;
  /** By digest. After a promotion, every gateway asks at once. */
  private readonly downloads = new Map<string, Promise<Downloads>>();

  constructor(replica: Replica) {
    this.replica = replica;
  }

  async upload({ manifest, weights, note }: api.UploadModelsRequest): Promise<api.ModelVersion> {
    if (note.length > MAX_NOTE_LENGTH || /\p{Cc}/u.test(note)) {
      throw new FlowsieveError('bad-input', `a note is one line of at most ${MAX_NOTE_LENGTH} characters`);
    }
    const models = decodeModelSet({ manifest: Buffer.from(manifest), weights: Buffer.from(weights) });
    const files = checkedFiles(models);
    return this.replica.write((transaction) => insertVersion(transaction, models, files, note));
  }

  async list(): Promise<api.ListModelsResponse> {
    const { models } = await this.replica.fresh();
    return { versions: await listVersions(this.replica.database), promotedVersion: models?.version ?? 0 };
  }

  async download({
    version,
    serviceModel,
    applicationModel,
  }: api.DownloadModelsRequest): Promise<api.DownloadModelsResponse> {
    const { models: promoted } = version === 0 ? await this.replica.fresh() : this.replica.current;
    const isPromoted = promoted && (version === 0 || version === promoted.version);
    const models = isPromoted ? promoted : await readVersion(this.replica.database, version);
    const { all, service, applications } = await this.downloadsOf(models);
    if (applicationModel !== undefined) return { models, ...(applications.get(applicationModel) ?? NO_FILES) };
    return { models, ...(serviceModel ? service : all) };
  }

  promote(version: number, conditions: Switch): Promise<api.ModelVersion> {
    return this.replica.write(async (transaction) => {
      const next = await readVersion(transaction, version);
      checkSwitch(await readPromoted(transaction), next, conditions);
      await pushPromotion(transaction, version);
      return next;
    });
  }

  rollBack(conditions: Switch): Promise<api.ModelVersion> {
    return this.replica.write(async (transaction) => {
      const promotions = await listPromotions(transaction);
      if (promotions.length < 2)
        throw new FlowsieveError('precondition', 'there is no earlier promotion to go back to');
      checkSwitch(promotions[0], promotions[1], conditions);
      await popPromotion(transaction);
      return promotions[1];
    });
  }

  private downloadsOf({ version, digest }: api.ModelVersion): Promise<Downloads> {
    const downloads = this.downloads.get(digest) ?? readFiles(this.replica.database, version).then(split);
    downloads.catch(() => this.downloads.delete(digest));
    this.downloads.delete(digest);
    this.downloads.set(digest, downloads);
    for (const stale of [...this.downloads.keys()].slice(0, -CACHED_SETS)) this.downloads.delete(stale);
    return downloads;
  }
}

/** Encoded anew, so that the same set always has the same digest. */
export function checkedFiles(models: ModelSet): EncodedModelSet {
  for (const [name, model] of [['the service model', models.service] as const, ...models.applications]) {
    if (![model.weights, ...model.prototypes].every((values) => values.every(Number.isFinite))) {
      throw new FlowsieveError('bad-input', `${name} has weights that are not numbers: its training diverged`);
    }
  }
  const files = encodeModelSet(models);
  const size = files.manifest.length + files.weights.length;
  if (size > MAX_SET_BYTES)
    throw new FlowsieveError('limit', `the set has ${size} bytes, and the limit is ${MAX_SET_BYTES}`);
  return files;
}

function checkSwitch(promoted: api.ModelVersion | undefined, next: api.ModelVersion, conditions: Switch): void {
  if (!promoted) return;
  if ((conditions.expectedVersion ?? promoted.version) !== promoted.version) {
    throw new FlowsieveError('conflict', `the promoted models have changed: they are now version ${promoted.version}`);
  }
  if (next.representation !== promoted.representation && !conditions.mayChangeRepresentation) {
    const change = `from ${promoted.representation} to ${next.representation}`;
    throw new FlowsieveError('precondition', `only an administrator may change the representation ${change}`);
  }
}

function split(all: EncodedModelSet): Downloads {
  const { representation, service, applications } = decodeModelSet(all);
  const alone = (model: ModelSet['service']): EncodedModelSet =>
    encodeModelSet({ representation, service: model, applications: new Map() });
  return {
    all,
    service: alone(service),
    applications: new Map([...applications].map(([id, model]) => [id, alone(model)])),
  };
}
