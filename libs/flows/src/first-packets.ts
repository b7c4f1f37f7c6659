import type { Packet } from '@flowsieve/packets';

/** The paper's packet length. */
const MAX_PACKET_BYTES = 1500;
/** For all flows in progress. Past it, new flows keep no packets. */
const MAX_KEPT_BYTES = 256 << 20;
/** What a copy costs besides its bytes. */
const PACKET_OVERHEAD_BYTES = 128;
const NONE: readonly Uint8Array[] = [];

/** A copy of the captured part of the IP packet, as the paper's models read it. */
export function copyPacketBytes({ bytes, ipStart, capturedEnd }: Packet): Uint8Array {
  return new Uint8Array(bytes.subarray(ipStart, Math.min(capturedEnd, ipStart + MAX_PACKET_BYTES)));
}

/** Keeps the first packets of each flow whole, addresses and payload included. Only byte models ask for this. */
export class FirstPackets {
  private readonly perFlow: number;
  private readonly kept = new Map<number, Uint8Array[]>();
  private keptBytes = 0;

  constructor(perFlow: number) {
    this.perFlow = perFlow;
  }

  add(flow: number, packet: Packet): void {
    const packets = this.kept.get(flow) ?? [];
    if (packets.length >= this.perFlow || this.keptBytes >= MAX_KEPT_BYTES) return;
    const bytes = copyPacketBytes(packet);
    packets.push(bytes);
    this.kept.set(flow, packets);
    this.keptBytes += bytes.length + PACKET_OVERHEAD_BYTES;
  }

  read(flow: number): readonly Uint8Array[] {
    return this.kept.get(flow)?.slice() ?? NONE;
  }

  release(flow: number): void {
    for (const bytes of this.kept.get(flow) ?? NONE) this.keptBytes -= bytes.length + PACKET_OVERHEAD_BYTES;
    this.kept.delete(flow);
  }
}
