import { FlowsieveError } from '@flowsieve/errors';
import { type Backend, BACKEND_CHOICES, loadBackend } from '@flowsieve/models';
import type { Host } from '@flowsieve/runtime';
import * as z from 'zod';

export const backendSettings = z.object({
  backend: z.enum(BACKEND_CHOICES).default('auto').describe('TensorFlow.js backend; auto is native where that loads'),
  requireGpu: z.boolean().default(false).describe('refuse to start unless the models run on a GPU'),
});
export type BackendSettings = z.output<typeof backendSettings>;

export async function loadChosenBackend({ backend: choice, requireGpu }: BackendSettings): Promise<Backend> {
  // `auto` would hide why the native backend does not load.
  const backend = await loadBackend(requireGpu && choice === 'auto' ? 'native' : choice);
  if (requireGpu && backend.device !== 'gpu') {
    throw new FlowsieveError('unavailable', `--require-gpu: the ${backend.name} backend has no GPU`);
  }
  return backend;
}

/** Loads the backend, and says which it is in the log and the metrics. */
export async function startBackend(settings: BackendSettings, host: Host): Promise<Backend> {
  const backend = await loadChosenBackend(settings);
  const inUse = { backend: backend.name, device: backend.device };
  host.metrics.gauge('inference_backend_info', 'What the models run on', ['backend', 'device']).set(inUse, 1);
  host.log.info(inUse, 'loaded the backend');
  return backend;
}
