import { existsSync } from 'node:fs';
import { FlowsieveError } from '@flowsieve/errors';
import type { Pointer } from '@flowsieve/native';
import { type Libpcap, loadLibpcap } from './libpcap.ts';

/** Holds the largest TLS record, also in a frame that offloading merged. Sizes come from the IP header. */
const SNAP_BYTES = (16 << 10) + 256;
/** How long the kernel keeps a part-filled block of frames to itself. */
export const BLOCK_MILLISECONDS = 20;
const BATCH_FRAMES = 256;
/** Room for each record's header, and the file's. */
const HEADER_BYTES = 32;
// pcap/pcap.h.
const ERROR_BYTES = 256;
const NO_SUCH_DEVICE = -5;
const PERMISSION_DENIED = -8;
const INTERFACE_NOT_UP = -9;
const PROMISCUOUS_DENIED = -11;
const STAT_WORDS = 3;
const STAT_DROPPED = 1;

const CAUSES: Partial<Record<number, string>> = {
  [NO_SUCH_DEVICE]: 'there is no such interface (`ip link` lists them)',
  [PERMISSION_DENIED]: 'it needs the capability CAP_NET_RAW, or root',
  [INTERFACE_NOT_UP]: 'the interface is down',
  [PROMISCUOUS_DENIED]: 'promiscuous mode needs the capability CAP_NET_ADMIN, or root',
};

/** An open interface. libpcap writes its frames into our memory as a pcap file, with no call into JavaScript for each. */
export class CaptureHandle {
  private readonly pcap: Libpcap = loadLibpcap();
  private readonly memory = Buffer.alloc(BATCH_FRAMES * (SNAP_BYTES + HEADER_BYTES));
  private readonly stats = new Uint32Array(STAT_WORDS);
  private readonly name: string;
  private readonly handle: Pointer;
  private readonly file: Pointer;
  private readonly dumper: Pointer;

  constructor(name: string, bufferBytes: number) {
    const { pcap, memory } = this;
    const error = Buffer.alloc(ERROR_BYTES);
    this.name = name;
    const handle = pcap.create(name, error);
    if (handle === null) throw this.failure(error.toString('utf8', 0, error.indexOf(0)));
    this.handle = handle;
    pcap.setSnapLength(handle, SNAP_BYTES);
    // A promiscuous bridge also shows what it switches within the home, which is no use of the line.
    pcap.setPromiscuous(handle, existsSync(`/sys/class/net/${name}/bridge`) ? 0 : 1);
    pcap.setTimeout(handle, BLOCK_MILLISECONDS);
    pcap.setBufferSize(handle, bufferBytes);
    const status = pcap.activate(handle);
    this.file = pcap.openMemory(memory, memory.length, 'wb');
    const isReady = status >= 0 && pcap.setNonBlocking(handle, 1, error) === 0;
    const dumper = isReady ? pcap.dumpTo(handle, this.file) : null;
    if (dumper === null) {
      const cause = CAUSES[status] ?? (pcap.lastError(handle) || pcap.statusText(status));
      this.close();
      throw this.failure(cause);
    }
    this.dumper = dumper;
  }

  /** The next bytes of the file, which may be none. They are valid until the next call. */
  take(): Buffer {
    const { pcap, dumper } = this;
    if (pcap.dispatch(this.handle, BATCH_FRAMES, pcap.dump, dumper) < 0) {
      throw this.failure(pcap.lastError(this.handle));
    }
    pcap.dumpFlush(dumper);
    const length = pcap.dumpLength(dumper);
    pcap.rewind(this.file);
    return this.memory.subarray(0, length);
  }

  /** Frames that found the kernel's buffer full since the last call. */
  takeDropped(): number {
    const before = this.stats[STAT_DROPPED];
    this.pcap.stats(this.handle, this.stats);
    // libpcap's count wraps at 32 bits.
    return (this.stats[STAT_DROPPED] - before) >>> 0;
  }

  close(): void {
    this.pcap.closeFile(this.file);
    this.pcap.close(this.handle);
  }

  private failure(cause: string): FlowsieveError {
    return new FlowsieveError('unavailable', `cannot capture on ${this.name}: ${cause}`);
  }
}
