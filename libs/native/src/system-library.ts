import { createRequire } from 'node:module';
import { FlowsieveError } from '@flowsieve/errors';
import type * as Koffi from 'koffi';

export type Pointer = bigint;

/** libnftables keeps whole netlink messages on the stack, and expects as much of it as a thread has. */
const ASYNC_STACK_BYTES = 8 << 20;

let koffi: typeof Koffi | undefined;

/** Loads the first of `names` that the system has. `ifMissing` tells the user what to install. */
export function loadSystemLibrary(names: readonly string[], ifMissing: string): Koffi.LibraryHandle {
  if (!koffi) {
    // A native module cannot be bundled, and only those who use it should pay for loading it.
    koffi = createRequire(import.meta.url)('koffi') as typeof Koffi;
    koffi.config({ async_stack_size: ASYNC_STACK_BYTES });
  }
  let cause: unknown;
  for (const name of names) {
    try {
      return koffi.load(name);
    } catch (error) {
      cause = error;
    }
  }
  throw new FlowsieveError('unavailable', ifMissing, cause);
}
