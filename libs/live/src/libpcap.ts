import { loadSystemLibrary, type Pointer } from '@flowsieve/native';

/** The calls of pcap(3PCAP) that live capture needs, and the two of stdio that let a dump go to memory. */
export interface Libpcap {
  create(device: string, error: Buffer): Pointer | null;
  setSnapLength(handle: Pointer, bytes: number): number;
  setPromiscuous(handle: Pointer, on: number): number;
  setTimeout(handle: Pointer, milliseconds: number): number;
  setBufferSize(handle: Pointer, bytes: number): number;
  activate(handle: Pointer): number;
  setNonBlocking(handle: Pointer, on: number, error: Buffer): number;
  dispatch(handle: Pointer, count: number, callback: Pointer, user: Pointer): number;
  stats(handle: Pointer, counters: Uint32Array): number;
  lastError(handle: Pointer): string;
  statusText(status: number): string;
  close(handle: Pointer): void;
  /** The address of `pcap_dump`, which has the signature of `dispatch`'s callback. */
  dump: Pointer;
  dumpTo(handle: Pointer, file: Pointer): Pointer | null;
  dumpFlush(dumper: Pointer): number;
  dumpLength(dumper: Pointer): number;
  openMemory(memory: Buffer, bytes: number, mode: string): Pointer;
  rewind(file: Pointer): void;
  closeFile(file: Pointer): number;
}

/** Upstream's name, the one that Debian and Ubuntu kept, and macOS's. */
const LIBRARY_NAMES = ['libpcap.so.1', 'libpcap.so.0.8', 'libpcap.dylib'];

export function loadLibpcap(): Libpcap {
  const library = loadSystemLibrary(
    LIBRARY_NAMES,
    'live capture needs libpcap: install the package libpcap0.8 on Debian and Ubuntu, or libpcap elsewhere',
  );
  return {
    create: library.func('void *pcap_create(const char *, void *)'),
    setSnapLength: library.func('int pcap_set_snaplen(void *, int)'),
    setPromiscuous: library.func('int pcap_set_promisc(void *, int)'),
    setTimeout: library.func('int pcap_set_timeout(void *, int)'),
    setBufferSize: library.func('int pcap_set_buffer_size(void *, int)'),
    activate: library.func('int pcap_activate(void *)'),
    setNonBlocking: library.func('int pcap_setnonblock(void *, int, void *)'),
    dispatch: library.func('int pcap_dispatch(void *, int, void *, void *)'),
    stats: library.func('int pcap_stats(void *, void *)'),
    lastError: library.func('const char *pcap_geterr(void *)'),
    statusText: library.func('const char *pcap_statustostr(int)'),
    close: library.func('void pcap_close(void *)'),
    dump: library.symbol('pcap_dump') as Pointer,
    dumpTo: library.func('void *pcap_dump_fopen(void *, void *)'),
    dumpFlush: library.func('int pcap_dump_flush(void *)'),
    dumpLength: library.func('long pcap_dump_ftell(void *)'),
    openMemory: library.func('void *fmemopen(void *, size_t, const char *)'),
    rewind: library.func('void rewind(void *)'),
    closeFile: library.func('int fclose(void *)'),
  };
}
