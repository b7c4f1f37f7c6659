import { FlowsieveError } from '@flowsieve/errors';
import { APPLICATION_SIDE, type Backend, type Model, type ModelSet, SERVICE_SIDE } from '@flowsieve/models';
import { groupBy } from '../group-by.ts';
import type { OnStepProgress } from '../learning/fit.ts';
import type { Random } from '../random.ts';
import type { LabelledPacket } from './labelled-packets.ts';
import { trainPaperModel } from './paper-model.ts';
import type { PaperParameters } from './parameters.ts';

/** The paper's hierarchy: reduced matrices for the service, and full ones for each service's applications. */
export async function trainPaperModelSet(
  backend: Backend,
  packets: readonly LabelledPacket[],
  parameters: PaperParameters,
  random: Random,
  onProgress: OnStepProgress,
): Promise<ModelSet> {
  const byService = groupBy(packets, ({ service }) => service);
  if (byService.size < 2)
    throw new FlowsieveError('bad-input', `training needs 2 services, and the data has ${byService.size}`);
  const divisible = [...byService].filter(([, own]) =>
    own.some(({ application }) => application !== own[0].application),
  );
  const applications = new Map<string, Model>();
  const progressOf = (step: string, done: number) => (fraction: number) => {
    onProgress((done + fraction) / (1 + divisible.length), step);
  };
  const service = await trainPaperModel(
    backend,
    packets,
    (packet) => packet.service,
    SERVICE_SIDE,
    parameters,
    random,
    progressOf('services', 0),
  );
  for (const [id, own] of divisible) {
    const progress = progressOf(id, 1 + applications.size);
    applications.set(
      id,
      await trainPaperModel(
        backend,
        own,
        (packet) => packet.application,
        APPLICATION_SIDE,
        parameters,
        random,
        progress,
      ),
    );
  }
  return { representation: 'bytes', service, applications };
}
