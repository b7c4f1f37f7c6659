// The registry's tables. Callers that write hold the write lock.
import type { Queryable } from '@flowsieve/database';
import { FlowsieveError } from '@flowsieve/errors';
import type { EncodedModelSet, ModelSet } from '@flowsieve/models';
import type { ModelVersion } from '@flowsieve/proto/models';
import { digestOf } from './digest.ts';

/** Besides those that a roll back can reach. */
const KEPT_VERSIONS = 20;
/** The promoted version, and how far it can be rolled back. */
const KEPT_PROMOTIONS = 6;

const SELECT_SUMMARY = `
  select version, representation, application_models as "applicationModels", digest, note, created_at as "createdAt",
    length(manifest) + length(weights) as "sizeBytes"
  from model_versions`;

export function listVersions(database: Queryable): Promise<ModelVersion[]> {
  return database.query(`${SELECT_SUMMARY} order by version desc`);
}

/** The promoted version first, and then those that were before it. */
export function listPromotions(database: Queryable): Promise<ModelVersion[]> {
  return database.query(`${SELECT_SUMMARY} join model_promotions using (version) order by position desc`);
}

export async function readPromoted(database: Queryable): Promise<ModelVersion | undefined> {
  return (await listPromotions(database)).at(0);
}

export async function readVersion(database: Queryable, version: number): Promise<ModelVersion> {
  return found(version, await database.query(`${SELECT_SUMMARY} where version = $1::bigint`, [version]));
}

export async function readFiles(database: Queryable, version: number): Promise<EncodedModelSet> {
  return found(
    version,
    await database.query('select manifest, weights from model_versions where version = $1', [version]),
  );
}

/** `files` is the encoding of `models`. A set that is stored already keeps its version. */
export async function insertVersion(
  transaction: Queryable,
  models: ModelSet,
  files: EncodedModelSet,
  note: string,
): Promise<ModelVersion> {
  const digest = digestOf(files.manifest);
  const find = async (): Promise<ModelVersion | undefined> =>
    (await transaction.query<ModelVersion>(`${SELECT_SUMMARY} where digest = $1`, [digest])).at(0);
  const stored = await find();
  if (stored) return stored;
  await transaction.query(
    `insert into model_versions (digest, representation, application_models, note, manifest, weights)
     values ($1, $2, $3, $4, $5, $6)`,
    [digest, models.representation, [...models.applications.keys()], note, files.manifest, files.weights],
  );
  await transaction.execute(`
    delete from model_versions where version not in (select version from model_promotions)
      and version not in (select version from model_versions order by version desc limit ${KEPT_VERSIONS})`);
  return (await find()) as ModelVersion;
}

export async function pushPromotion(transaction: Queryable, version: number): Promise<void> {
  if ((await readPromoted(transaction))?.version === version) return;
  await transaction.query('insert into model_promotions (version) values ($1)', [version]);
  await transaction.execute(`
    delete from model_promotions
    where position not in (select position from model_promotions order by position desc limit ${KEPT_PROMOTIONS})`);
}

export function popPromotion(transaction: Queryable): Promise<void> {
  return transaction.execute(
    'delete from model_promotions where position = (select max(position) from model_promotions)',
  );
}

function found<Row>(version: number, rows: Row[]): Row {
  if (rows.length === 0) throw new FlowsieveError('not-found', `there is no model version ${version}`);
  return rows[0];
}
