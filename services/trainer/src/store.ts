import { type Database, migrate } from '@flowsieve/database';
import { TrainingRun } from '@flowsieve/proto/trainer';
import { MATRIX_VERSION } from '@flowsieve/reports';
import type { KeptFlow } from './sample/kept-flow.ts';

export const KEPT_RUNS = 100;

const MIGRATIONS = [
  `create table training_flows (
     id text primary key, scope text not null, subscriber text not null, service text, application text,
     start bigint not null, "end" bigint not null, "bytesUp" float8 not null, "bytesDown" float8 not null,
     "keptAt" bigint not null, windows bytea not null, matrix_version integer not null);
   create table training_runs (id serial primary key, run bytea not null)`,
];

/** The sample and the runs, so that both outlive the process. */
export class Store {
  private readonly database: Database;

  constructor(database: Database) {
    this.database = database;
  }

  async open(): Promise<{ flows: KeptFlow[]; runs: TrainingRun[] }> {
    const { database } = this;
    await migrate(database, 'trainer', MIGRATIONS);
    await database.query('delete from training_flows where matrix_version <> $1', [MATRIX_VERSION]);
    const flows = await database.query<KeptFlow>('select * from training_flows order by "keptAt", start');
    const runs = await database.query<{ run: Buffer }>('select run from training_runs order by id desc');
    return { flows, runs: runs.map(({ run }) => TrainingRun.decode(run)) };
  }

  /** Makes the rows of these ids match what `current` gives. */
  async saveFlows(ids: readonly string[], current: (id: string) => KeptFlow | undefined): Promise<void> {
    const rows = ids
      .flatMap((id) => current(id) ?? [])
      .map((flow) => ({
        ...flow,
        windows: `\\x${Buffer.from(flow.windows).toString('hex')}`,
        matrix_version: MATRIX_VERSION,
      }));
    await this.database.transaction(async (transaction) => {
      await transaction.query('delete from training_flows where id = any($1)', [ids]);
      await transaction.query(
        'insert into training_flows select * from json_populate_recordset(null::training_flows, $1::text::json)',
        [JSON.stringify(rows)],
      );
    });
  }

  async saveRun(run: TrainingRun): Promise<void> {
    await this.database.query(
      `with added as (insert into training_runs (run) values ($1) returning id)
       delete from training_runs where id <= (select id from added) - $2`,
      [Buffer.from(TrainingRun.encode(run).finish()), KEPT_RUNS],
    );
  }
}
