/**
 * Values come back alike from both engines: `bigint` and `numeric` as numbers (cast to text for more than 53 bits),
 * `bytea` as a Buffer, `timestamptz` as a Date, and `json` parsed. Pass JSON as a string.
 */
export interface Queryable {
  /** One statement, with `$1`, `$2`... for its parameters. */
  query<Row = Record<string, unknown>>(sql: string, parameters?: unknown[]): Promise<Row[]>;
  /** Any number of statements, with no parameters. */
  execute(sql: string): Promise<void>;
}

/** A lost connection is a `FlowsieveError` with the code `unavailable`, and the next call connects again. */
export interface Database extends Queryable {
  /** Commits unless `work` throws. `work` must use only its argument: the embedded engine has one connection. */
  transaction<Result>(work: (transaction: Queryable) => Promise<Result>): Promise<Result>;
  close(): Promise<void>;
}

/** From PostgreSQL's pg_type. */
export const TypeId = { bytea: 17, bigint: 20, bigintArray: 1016, numeric: 1700 } as const;
