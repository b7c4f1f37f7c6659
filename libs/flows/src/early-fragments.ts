import { copyFrame, Fragment, type Frame, MICROSECONDS_PER_SECOND, Packet, PacketDecoder } from '@flowsieve/packets';

const MAX_HELD_FRAMES = 256;
/** Fragments leave their sender back to back, so a first one that is later than this was lost. */
const MAX_WAIT_MICROSECONDS = MICROSECONDS_PER_SECOND;
/** Ethernet's jumbo frames are smaller, and offloading merges no fragments. */
const MAX_HELD_BYTES = 16 << 10;

/** Holds fragments that have overtaken their datagram's first, which alone says whose they are. */
export class EarlyFragments {
  private readonly decoder = new PacketDecoder();
  private held: Packet[] = [];
  private idleMicroseconds = 0;

  get isEmpty(): boolean {
    return this.held.length === 0;
  }

  /** Returns the packet of a copy of the frame, unless there is no room. */
  hold(frame: Frame): Packet | undefined {
    if (this.held.length === MAX_HELD_FRAMES || frame.end - frame.start > MAX_HELD_BYTES) return undefined;
    const packet = new Packet();
    this.decoder.decode(copyFrame(frame), packet);
    this.held.push(packet);
    this.idleMicroseconds = 0;
    return packet;
  }

  /** Gives up those for which `packet` is the first, and those that have waited too long by its time. */
  takeAfter({ time, fragment, datagram }: Packet): Packet[] {
    const isOverdue = (held: Packet): boolean => Math.abs(time - held.time) > MAX_WAIT_MICROSECONDS;
    if (fragment !== Fragment.first && !isOverdue(this.held[0])) return [];
    const isOwn = (held: Packet): boolean =>
      fragment === Fragment.first && held.datagram.every((word, at) => word === datagram[at]);
    const due = this.held.filter((held) => isOverdue(held) || isOwn(held));
    this.held = this.held.filter((held) => !due.includes(held));
    // As if they had come with their first. A step back in time would end the burst in which copies are found.
    for (const held of due.filter(isOwn)) held.time = time;
    return due;
  }

  /** Lets time pass with no packet, and gives up all once the latest has waited too long. */
  takeAfterIdle(microseconds: number): Packet[] {
    return (this.idleMicroseconds += microseconds) > MAX_WAIT_MICROSECONDS ? this.takeAll() : [];
  }

  takeAll(): Packet[] {
    return this.held.splice(0);
  }
}
