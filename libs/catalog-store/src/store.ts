import { type Database, migrate } from '@flowsieve/database';
import { CatalogEditor } from './editor.ts';
import { exclusively, MIGRATIONS } from './migrations.ts';
import { ModelRegistry } from './model-registry.ts';
import { ProbeRegistry } from './probe-registry.ts';
import { Replica } from './replica.ts';
import { applySeeds, type Seeds } from './seed.ts';

export interface CatalogStore {
  /** Stop it before the database closes. */
  replica: Replica;
  catalog: CatalogEditor;
  models: ModelRegistry;
  probes: ProbeRegistry;
}

/** Migrates and seeds the database. `onProblem` hears when the replica loses touch with it. */
export async function openStore(
  database: Database,
  seeds: Seeds,
  onProblem: (error: Error) => void,
): Promise<CatalogStore> {
  await migrate(database, 'catalog', MIGRATIONS);
  await exclusively(database, (transaction) => applySeeds(transaction, seeds));
  const replica = new Replica(database, onProblem);
  await replica.start();
  return {
    replica,
    catalog: new CatalogEditor(replica),
    models: new ModelRegistry(replica),
    probes: new ProbeRegistry(replica),
  };
}
