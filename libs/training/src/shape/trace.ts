import { gapCode, gapOfCode, isFromServer, packetSize, type PacketWindow, packPacket } from '@flowsieve/flows';

/** Of TCP on Ethernet. */
export const MAX_PAYLOAD_BYTES = 1460;

export interface Step {
  size: number;
  fromServer: boolean;
  /** Microseconds. */
  gap: number;
}

/** A window unpacked, so that it can be edited. */
export interface Trace extends Omit<PacketWindow, 'packets'> {
  steps: Step[];
}

export function toTrace({ isUdp, atOpening, offset, packets }: PacketWindow): Trace {
  const steps = packets.map((packet) => ({
    size: packetSize(packet),
    fromServer: isFromServer(packet),
    gap: gapOfCode(gapCode(packet)),
  }));
  return { isUdp, atOpening, offset, steps };
}

export function toWindow({ isUdp, atOpening, offset, steps }: Trace): PacketWindow {
  const packets = steps.map(({ size, fromServer, gap }) => packPacket(Math.max(1, Math.round(size)), fromServer, gap));
  return { isUdp, atOpening, offset, packets };
}
