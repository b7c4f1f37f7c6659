/** The application level's matrix has a row for each. */
export const WINDOW_PACKETS = 39;
/** How many windows after its first a flow is judged on. */
export const LATER_WINDOWS = 3;

/** A run of consecutive data packets of one flow: all that a model may know of it. */
export interface PacketWindow {
  isUdp: boolean;
  /** The window starts where the flow did, and not where the capture joined it. */
  atOpening: boolean;
  /** Data packets seen before the window. */
  offset: number;
  /** From `packPacket`. */
  packets: number[];
}

// One data packet in 20 bits: payload size, direction, and the gap before it on a logarithmic scale.
export const MAX_PACKET_SIZE = 0x7ff;
const DIRECTION_SHIFT = 11;
export const FROM_SERVER = 0x800;
const GAP_SHIFT = 12;
const GAP_STEPS_PER_DOUBLING = 8;
export const GAP_CODES = 256;
const MAX_GAP_MICROSECONDS = 2 ** 30;

export function packPacket(size: number, fromServer: boolean, gapMicroseconds: number): number {
  return (codeOfGap(gapMicroseconds) << GAP_SHIFT) | (fromServer ? FROM_SERVER : 0) | Math.min(size, MAX_PACKET_SIZE);
}

/** A tiny floating-point number: the exponent, then the three bits after the leading one. */
export function codeOfGap(microseconds: number): number {
  const gap = 1 + (Math.max(0, Math.min(microseconds, MAX_GAP_MICROSECONDS)) | 0);
  const zeros = Math.clz32(gap);
  return (31 - zeros) * GAP_STEPS_PER_DOUBLING + (((gap << zeros) >>> 28) & 7);
}

export function packetSize(packet: number): number {
  return packet & MAX_PACKET_SIZE;
}

export function isFromServer(packet: number): boolean {
  return (packet & FROM_SERVER) !== 0;
}

/** 1 from the server, and 0 from the client. */
export function direction(packet: number): number {
  return (packet & FROM_SERVER) >> DIRECTION_SHIFT;
}

export function gapCode(packet: number): number {
  return packet >>> GAP_SHIFT;
}

/** The shortest gap, in microseconds, that has this code. */
export function gapOfCode(code: number): number {
  return ((1 << (code / GAP_STEPS_PER_DOUBLING)) >>> 0) * (1 + (code % GAP_STEPS_PER_DOUBLING) / 8) - 1;
}
