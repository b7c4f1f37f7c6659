import type { BackendChoice } from '@flowsieve/models';
import fc from 'fast-check';

declare module 'vitest' {
  export interface ProvidedContext {
    /** The backend that tests of training and inference run on. */
    backend: BackendChoice;
  }
}

fc.configureGlobal({ seed: Number(process.env.TEST_SEED ?? 1) });
