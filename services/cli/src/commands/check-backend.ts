import { FlowsieveError } from '@flowsieve/errors';
import { packPacket } from '@flowsieve/flows';
import { type BackendChoice, Classifier } from '@flowsieve/models';
import { loadChosenBackend } from '@flowsieve/serving';
import { loadModels } from '../built-in.ts';
import { printJson } from '../terminal.ts';

export interface BackendOptions {
  backend: BackendChoice;
  requireGpu?: boolean;
}

/** A backend may load and still fail at its first kernel, as when CUDA does not fit the card. */
export async function checkBackend(options: BackendOptions): Promise<void> {
  const backend = await loadChosenBackend({ backend: options.backend, requireGpu: options.requireGpu ?? false });
  const models = await loadModels(undefined);
  const packets = Array.from({ length: 20 }, (_, index) => packPacket(160, index % 2 === 1, 20_000));
  const classifier = new Classifier(backend, models.representation, models.service);
  const { logits } = classifier.run([{ packets, isUdp: true, atOpening: true, offset: 0 }]);
  if (!logits.every(Number.isFinite) || new Set(logits).size === 1) {
    throw new FlowsieveError('unavailable', `the ${backend.name} backend computes nonsense on the ${backend.device}`);
  }
  await printJson({ backend: backend.name, device: backend.device });
}
