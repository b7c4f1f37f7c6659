import { IpProtocol } from '@flowsieve/packets';
import { groupBy } from '../group-by.ts';
import type { Random } from '../random.ts';
import type { LabelledPacket } from './labelled-packets.ts';

export interface Split {
  train: LabelledPacket[];
  test: LabelledPacket[];
}

const TRAINING_SHARE = 0.4;

/** The paper's split. Packets of one flow fall on both sides, and their addresses give the label away. */
export function splitByPacket(packets: readonly LabelledPacket[], random: Random): Split {
  return split(packets, (packet) => packet, random);
}

/** Keeps each flow on one side, and hides the addresses. */
export function splitByFlowMasked(packets: readonly LabelledPacket[], random: Random): Split {
  const masked = packets.map((packet) => ({ ...packet, bytes: maskAddresses(packet.bytes) }));
  return split(masked, ({ flow }) => flow, random);
}

/** Fills each application's training share with whole units, taking each one that brings it nearer. */
function split(packets: readonly LabelledPacket[], unitOf: (packet: LabelledPacket) => unknown, random: Random): Split {
  const train: LabelledPacket[][] = [];
  const test: LabelledPacket[][] = [];
  for (const own of groupBy(packets, ({ service, application }) => `${service}/${application}`).values()) {
    let room = TRAINING_SHARE * own.length;
    for (const unit of random.shuffled([...groupBy(own, unitOf).values()])) {
      const fits = unit.length <= 2 * room;
      if (fits) room -= unit.length;
      (fits ? train : test).push(unit);
    }
  }
  return { train: train.flat(), test: test.flat() };
}

// Where the addresses and checksums lie: RFC 791, 8200, 9293 and 768.
const IPV4 = { protocol: 9, checksumAndAddresses: [10, 20] } as const;
const IPV6 = { protocol: 6, checksumAndAddresses: [8, 40] } as const;
const TRANSPORT_CHECKSUM: Partial<Record<number, number>> = { [IpProtocol.tcp]: 16, [IpProtocol.udp]: 6 };

/** Zeroes both addresses, and the checksums that cover them. */
export function maskAddresses(packet: Uint8Array): Uint8Array {
  const isIpv4 = packet[0] >> 4 === 4;
  const { protocol, checksumAndAddresses } = isIpv4 ? IPV4 : IPV6;
  const masked = packet.slice().fill(0, ...checksumAndAddresses);
  const checksum = TRANSPORT_CHECKSUM[packet[protocol]];
  if (checksum === undefined) return masked;
  const at = checksum + (isIpv4 ? (packet[0] & 0x0f) * 4 : checksumAndAddresses[1]);
  return masked.fill(0, at, at + 2);
}
