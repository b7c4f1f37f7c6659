import type { Catalog } from '@flowsieve/catalog';
import type { Queryable } from '@flowsieve/database';
import type { ModelSet } from '@flowsieve/models';
import { digestOf } from './digest.ts';
import { checkedFiles } from './model-registry.ts';
import { insertVersion, pushPromotion, readPromoted } from './model-versions.ts';
import { writeRevision } from './revisions.ts';
import { EMPTY_SNAPSHOT, readNewest, Snapshot } from './snapshot.ts';

/** The kind of a row that is there once a start has been given a catalog file. */
const CHOSEN_CATALOG = 'chosen catalog';

export interface Seed<Content> {
  content: Content;
  /** The operator named it. Otherwise it is this release's built-in one. */
  isChosen: boolean;
}

export interface Seeds {
  catalog: Seed<Catalog>;
  models: Seed<ModelSet>;
}

/** The caller holds the write lock. */
export async function applySeeds(transaction: Queryable, { catalog, models }: Seeds): Promise<void> {
  await seedCatalog(transaction, catalog);

  const files = checkedFiles(models.content);
  const promoted = await readPromoted(transaction);
  await applyOnce(
    transaction,
    { kind: 'models', digest: digestOf(files.manifest), isChosen: models.isChosen, current: promoted?.version },
    async () => {
      const note = models.isChosen ? 'from the settings' : 'built in';
      const { version } = await insertVersion(transaction, models.content, files, note);
      await pushPromotion(transaction, version);
      return version;
    },
  );
}

/** A start without the operator's file must not delete the operator's entries. */
async function seedCatalog(transaction: Queryable, { content, isChosen }: Seed<Catalog>): Promise<void> {
  if (isChosen)
    await transaction.query(`insert into catalog_seeds values ($1, '', 0) on conflict do nothing`, [CHOSEN_CATALOG]);
  else if ((await transaction.query('select from catalog_seeds where kind = $1', [CHOSEN_CATALOG])).length > 0) return;
  const base = await readNewest(transaction, EMPTY_SNAPSHOT);
  await applyOnce(
    transaction,
    { kind: 'catalog', digest: new Snapshot(0, content).digest, isChosen, current: base.revision },
    async () => (await writeRevision(transaction, base, content, { restore: true })).revision,
  );
}

/**
 * A seed applies when it differs from the last one, so a restart undoes no edit or promotion. A built-in seed also
 * gives way to those: an upgrade replaces only what nobody has touched. `apply` returns the revision or version.
 */
export async function applyOnce(
  transaction: Queryable,
  { kind, digest, isChosen, current }: { kind: string; digest: string; isChosen: boolean; current?: number },
  apply: () => Promise<number>,
): Promise<void> {
  const rows = await transaction.query<{ digest: string; result: number }>(
    'select digest, result from catalog_seeds where kind = $1',
    [kind],
  );
  const last = rows.at(0);
  if (last && (last.digest === digest || (!isChosen && last.result !== current))) return;
  await transaction.query(
    'insert into catalog_seeds values ($1, $2, $3) on conflict (kind) do update set digest = $2, result = $3',
    [kind, digest, await apply()],
  );
}
