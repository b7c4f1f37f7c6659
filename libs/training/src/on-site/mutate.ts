import { gapCode, gapOfCode, isFromServer, packetSize, type PacketWindow, packPacket } from '@flowsieve/flows';
import { FULL_PACKET_BYTES } from '@flowsieve/models';
import type { Random } from '../random.ts';
import { MAX_PAYLOAD_BYTES } from '../shape/trace.ts';

const LATER_OFFSETS = [39, 78, 156, 312, 624, 1248, 2496];

interface Editing {
  window: PacketWindow;
  /** The packet to edit. */
  at: number;
  donor: PacketWindow;
  random: Random;
}

/** A few packets of any kind. */
export function randomWindow(rows: number, random: Random): PacketWindow {
  const kinds = Array.from({ length: 1 + random.below(8) }, () => randomPacket(random));
  const packets = Array.from({ length: Math.min(rows, 2 + random.below(2 * rows)) }, () => random.pick(kinds));
  return { isUdp: random.chance(0.5), ...randomPlace(random), packets };
}

/** A copy of `parent` with one random edit, which may take packets from `donor`. */
export function mutate(parent: PacketWindow, donor: PacketWindow, rows: number, random: Random): PacketWindow {
  const { isUdp, atOpening, offset } = parent;
  const window = { isUdp, atOpening, offset, packets: parent.packets.slice() };
  // The first packets matter most.
  const at = Math.floor(parent.packets.length * random.between(0, 1) ** 1.5);
  random.pick(EDITS)({ window, at, donor, random });
  window.packets.length = Math.min(window.packets.length, rows);
  return window;
}

const EDITS: ((editing: Editing) => void)[] = [
  ({ window: { packets }, at, random }) => (packets[at] = resized(packets[at], randomSize(random))),
  ({ window: { packets }, at, random }) =>
    (packets[at] = resized(packets[at], packetSize(packets[at]) * random.factor(0.15))),
  // Applications repeat a size, and no single edit finds that.
  ({ window, at, random }) => {
    const size = packetSize(window.packets[at]);
    const other = random.chance(0.5) ? randomSize(random) : size + random.between(-8, 8);
    window.packets = window.packets.map((packet) => (packetSize(packet) === size ? resized(packet, other) : packet));
  },
  ({ window: { packets }, at, random }) => (packets[at] = delayed(packets[at], random.factor(3))),
  ({ window, random }) => {
    const factor = random.factor(1);
    window.packets = window.packets.map((packet) => delayed(packet, factor));
  },
  ({ window: { packets }, at, random }) => packets.splice(at, random.below(2), randomPacket(random)),
  ({ window: { packets }, at, random }) => packets.splice(at + 1, random.below(2), random.pick(packets)),
  ({ window: { packets }, at, random }) => at > 0 && packets.splice(at, random.chance(0.7) ? 1 : packets.length),
  ({ window: { packets }, at, donor, random }) => {
    const taken = donor.packets.slice(at, random.chance(0.5) ? undefined : at + 1 + random.below(4));
    packets.splice(at, taken.length, ...taken);
  },
  ({ window, donor, random }) => {
    if (random.chance(0.5)) Object.assign(window, donor, { packets: donor.packets.slice() });
    else Object.assign(window, random.chance(0.3) ? { isUdp: !window.isUdp } : randomPlace(random));
  },
];

function randomPlace(random: Random): Pick<PacketWindow, 'atOpening' | 'offset'> {
  const offset = random.chance(0.5) ? 0 : random.pick(LATER_OFFSETS);
  return { atOpening: offset === 0 && random.chance(0.8), offset };
}

function randomSize(random: Random): number {
  return random.chance(0.2) ? random.between(FULL_PACKET_BYTES, MAX_PAYLOAD_BYTES) : 2 ** random.between(4.3, 10.3);
}

function randomPacket(random: Random): number {
  return packPacket(Math.round(randomSize(random)), random.chance(0.5), 10 ** random.between(1, 6.5));
}

function resized(packet: number, size: number): number {
  const bytes = Math.max(1, Math.min(MAX_PAYLOAD_BYTES, Math.round(size)));
  return packPacket(bytes, isFromServer(packet), gapOfCode(gapCode(packet)));
}

function delayed(packet: number, factor: number): number {
  return packPacket(packetSize(packet), isFromServer(packet), (gapOfCode(gapCode(packet)) + 10) * factor);
}
