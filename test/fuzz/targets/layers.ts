import { equal, ok } from 'node:assert/strict';
import {
  announcedSegmentSize,
  Frame,
  IpProtocol,
  LinkType,
  Packet,
  PacketDecoder,
  SLACK_BYTES,
} from '@flowsieve/packets';
import { bytes, Conversation, ip, u32, udp, zeros } from '@flowsieve/packets/testing';
import { LINKS, TUNNELS } from '@flowsieve/packets/testing-links';
import { MAX_INPUT_BYTES } from '../mutator.ts';
import type { Target } from '../target.ts';

const LINK_TYPES: number[] = Object.values(LinkType);
const frame = new Frame(zeros(MAX_INPUT_BYTES + SLACK_BYTES));
const decoder = new PacketDecoder();
const packet = new Packet();

const [v4, v6] = [
  new Conversation('192.168.1.2', 40_000, '203.0.113.1', 443),
  new Conversation('fd00::2', 40_000, '2001:db8::1', 443),
];
const SHORT_PACKETS = [v4.datagramUp('x'), v6.up('x')];

/** Decodes a frame that ends as near the end of its buffer as any can, and is followed by `filler`. */
function decode(linkType: number, content: Buffer, filler: number): string {
  frame.bytes.fill(filler, MAX_INPUT_BYTES).set(content, MAX_INPUT_BYTES - content.length);
  frame.linkType = linkType;
  frame.start = MAX_INPUT_BYTES - content.length;
  frame.end = MAX_INPUT_BYTES;
  frame.wireLength = content.length;
  if (!decoder.decode(frame, packet)) return 'not IP';
  const { protocol, ipStart, ipLength, transportStart, payloadLength, capturedEnd } = packet;
  ok(frame.start <= ipStart && ipStart <= transportStart && transportStart <= capturedEnd && capturedEnd <= frame.end);
  ok(ipLength > 0 && payloadLength >= 0);
  const segmentSize = protocol === IpProtocol.tcp ? announcedSegmentSize(packet) : 0;
  const { sourcePort, destinationPort, tcpFlags, fragment } = packet;
  const fields = [protocol, ipStart, ipLength, payloadLength, sourcePort, destinationPort, tcpFlags, fragment];
  return [...fields, segmentSize, ...packet.addresses, ...packet.circuit].join();
}

function check(linkType: number, content: Buffer): void {
  equal(decode(linkType, content, 0), decode(linkType, content, 0x49), 'bytes past the frame changed the result');
}

export const link: Target = {
  seeds: LINKS.flatMap(({ linkType, wrap }) =>
    SHORT_PACKETS.map((each) => bytes([LINK_TYPES.indexOf(linkType)], wrap(each))),
  ),
  run(input) {
    check(LINK_TYPES[(input.at(0) ?? 0) % LINK_TYPES.length], input.subarray(1));
  },
};

export const network: Target = {
  seeds: [
    ...SHORT_PACKETS,
    ...v4.handshake(1400),
    ip('10.0.0.1', '10.0.0.2', 17, udp(1, 2, zeros(8)), { id: 9, fragment: 0x2000 }),
    ip('10.0.0.1', '10.0.0.2', 51, bytes([17, 1], zeros(10), udp(1, 2, 'x'))),
    ip('fd00::1', 'fd00::2', 0, bytes([43], zeros(7), [44], zeros(7), [17, 0, 0, 1], u32(9), udp(1, 2, 'x'))),
  ],
  run(input) {
    check(LinkType.raw, input);
  },
};

export const tunnel: Target = {
  seeds: TUNNELS.flatMap(({ wrap }) => SHORT_PACKETS.map((each) => wrap(each))),
  run(input) {
    check(LinkType.ethernet, input);
  },
};
