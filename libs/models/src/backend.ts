import { createRequire } from 'node:module';
import util from 'node:util';
import { FlowsieveError } from '@flowsieve/errors';
import type * as TensorFlow from '@tensorflow/tfjs-core';

export const BACKEND_CHOICES = ['auto', 'wasm', 'native'] as const;
export type BackendChoice = (typeof BACKEND_CHOICES)[number];

export interface Backend {
  name: 'wasm' | 'native';
  device: 'cpu' | 'gpu';
  /** Reached through here, so that nothing can call it before a backend is ready. */
  tf: typeof TensorFlow;
}

const NATIVE_PACKAGE = '@tensorflow/tfjs-node-gpu';

/** `auto` takes the native backend where it loads. TensorFlow.js has one backend for the whole process. */
export async function loadBackend(choice: BackendChoice): Promise<Backend> {
  const tf = await import('@tensorflow/tfjs-core');
  // Turns off per-call checks, and advice printed to the console.
  tf.enableProdMode();
  if (choice !== 'wasm') {
    try {
      return await loadNative(tf);
    } catch (error) {
      const cause = (error as Error).message.split('\n')[0];
      if (choice === 'native')
        throw new FlowsieveError('unavailable', `${NATIVE_PACKAGE} does not load: ${cause}`, error);
    }
  }
  await import('@tensorflow/tfjs-backend-wasm');
  await tf.setBackend('wasm');
  return { name: 'wasm', device: 'cpu', tf };
}

async function loadNative(tf: typeof TensorFlow): Promise<Backend> {
  process.env.TF_CPP_MIN_LOG_LEVEL ??= '2';
  // The binding still calls these, which Node 23 removed.
  Object.assign(util, { isNullOrUndefined: (value: unknown) => value == null, isArray: Array.isArray });
  // Found at run time, through NODE_PATH too, and never bundled.
  createRequire(import.meta.url)(NATIVE_PACKAGE);
  if (!(await tf.setBackend('tensorflow'))) throw new Error('its backend did not start');
  const { isUsingGpuDevice } = tf.backend() as { isUsingGpuDevice?: boolean };
  return { name: 'native', device: isUsingGpuDevice ? 'gpu' : 'cpu', tf };
}
