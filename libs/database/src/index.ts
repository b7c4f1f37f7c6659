export type { Database, Queryable } from './database.ts';
export { openEmbedded } from './embedded.ts';
export { migrate } from './migrate.ts';
export { openPostgres } from './postgres.ts';
