import { openPostgres } from '@flowsieve/database';
import { TrainingRun } from '@flowsieve/proto/trainer';
import { expect, it, onTestFinished } from 'vitest';
import { Store } from '../../services/trainer/src/store.ts';
import { keptFlows } from '../../services/trainer/src/testing.ts';
import { startPostgres } from '../servers/postgres.ts';

it("keeps the trainer's sample and runs", async () => {
  const postgres = await startPostgres();
  onTestFinished(() => postgres.stop());
  const database = await openPostgres(postgres.url);
  onTestFinished(() => database.close());
  const store = new Store(database);
  await store.open();
  const flows = keptFlows(1200, 'chat/signal').map((flow) => ({
    ...flow,
    id: `${flow.id} a"b,{c}\\'`,
    windows: Buffer.of(0, 255, 92),
  }));
  const byId = new Map(flows.map((flow) => [flow.id, flow]));
  await store.saveFlows([...byId.keys()], (id) => byId.get(id));
  await store.saveFlows([flows[0].id], () => undefined);
  const run = TrainingRun.create({ outcome: 'refused' });
  await store.saveRun(run);
  expect(await store.open()).toMatchObject({ flows: flows.slice(1), runs: [run] });
});
