import { setFlagsFromString } from 'node:v8';
import { loadSystemLibrary } from '@flowsieve/native';

// malloc.h.
const M_MMAP_THRESHOLD = -3;
/** V8's compilers work in blocks of up to twice this, which glibc would otherwise keep in an arena for each thread. */
const MMAP_THRESHOLD_BYTES = 16 << 10;

/** Trades some speed for a gateway's scarce memory, for the whole process. */
export function preferSmallMemory(): void {
  setFlagsFromString('--optimize-for-size');
  setFlagsFromString('--semi-space-growth-factor=1');
  try {
    const libc = loadSystemLibrary(['libc.so.6'], 'there is no glibc');
    libc.func('int mallopt(int, int)')(M_MMAP_THRESHOLD, MMAP_THRESHOLD_BYTES);
    libc.func('int malloc_trim(size_t)')(0);
  } catch {
    // musl has neither call, and returns freed memory by itself.
  }
}
