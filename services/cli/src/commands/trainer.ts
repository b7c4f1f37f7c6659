import { TrainerServiceService } from '@flowsieve/proto/trainer';
import { type ApiOptions, withApi } from '../api-client.ts';
import type { ListOptions } from '../listing.ts';
import { resultOf } from '../remote-job.ts';
import { ExitCode, print, printJson } from '../terminal.ts';
import { runsText, trainerText } from '../views/trainer.ts';

export type TrainerOptions = ApiOptions & ListOptions;

export async function status(options: TrainerOptions): Promise<void> {
  const state = await withApi(options, (api) => api.calls(TrainerServiceService).getTrainer({}));
  await (options.format === 'json' ? printJson(state) : print(trainerText(state)));
}

export async function run(options: TrainerOptions): Promise<void> {
  const result = await withApi(options, (api) => resultOf(api.calls(TrainerServiceService).train({}), 'run'));
  await (options.format === 'json' ? printJson(result) : print(runsText([result])));
  if (result.outcome === 'failed') process.exitCode = ExitCode.failure;
}
