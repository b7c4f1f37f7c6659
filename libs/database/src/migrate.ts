import { FlowsieveError } from '@flowsieve/errors';
import type { Database } from './database.ts';

/** "flow" in ASCII. One lock for all components, because they share the table of versions. */
const MIGRATION_LOCK = 0x666c6f77;

/**
 * Brings a component's tables up to date, all or nothing. `steps[n]` is the SQL from version n to n + 1, so steps are
 * only ever appended. Replicas that start together take turns.
 */
export function migrate(database: Database, component: string, steps: readonly string[]): Promise<void> {
  return database.transaction(async (transaction) => {
    await transaction.execute(`
      select pg_advisory_xact_lock(${MIGRATION_LOCK});
      create table if not exists schema_versions (component text primary key, version integer not null)`);
    const rows = await transaction.query<{ version: number }>(
      'select version from schema_versions where component = $1',
      [component],
    );
    const version = rows.at(0)?.version ?? 0;
    if (version > steps.length) {
      const versions = `version ${version}, and this release knows up to ${steps.length}`;
      throw new FlowsieveError('bad-input', `the ${component} tables are from a newer release: ${versions}`);
    }
    for (const step of steps.slice(version)) await transaction.execute(step);
    await transaction.query(
      'insert into schema_versions values ($1, $2) on conflict (component) do update set version = $2',
      [component, steps.length],
    );
  });
}
