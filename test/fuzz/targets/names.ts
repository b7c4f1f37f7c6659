import { equal, match } from 'node:assert/strict';
import { DnsResponse, Inspector } from '@flowsieve/inspect';
import {
  clientHello,
  cryptoFrame,
  dnsResponse,
  httpsResponse,
  pieces,
  quicInitial,
  tlsRecords,
} from '@flowsieve/inspect/testing';
import { IpProtocol, Packet } from '@flowsieve/packets';
import { bytes, u32, zeros } from '@flowsieve/packets/testing';
import { joinParts, splitParts, type Target } from '../target.ts';

const PRINTABLE = /^[ -~]{0,261}$/;
const QUIC_V2 = 0x6b3343cf;
const HELLO = clientHello('a.example', 10);
const inspector = new Inspector(1, true);
const packet = Object.assign(new Packet(), { destinationPort: 443 });

/** Checks the name that a client's packets give. */
function checkName(protocol: number, payloads: Buffer[], isReversed: boolean = false): void {
  let sequence = 0;
  const segments = payloads.map((payload) => ({ payload, start: (sequence += payload.length) - payload.length }));
  if (isReversed) segments.reverse();
  inspector.open(0, protocol);
  for (const { payload, start } of segments.filter(({ payload }) => payload.length > 0)) {
    packet.protocol = protocol;
    packet.bytes = payload;
    packet.view = new DataView(payload.buffer, payload.byteOffset, payload.length);
    packet.payloadLength = packet.capturedEnd = payload.length;
    packet.tcpSequence = start;
    if (!inspector.add(0, packet, true, !isReversed)) break;
  }
  inspector.close(0);
  match(inspector.name(0) ?? '', PRINTABLE);
}

function overTcp(messages: Buffer[]): Target {
  return {
    seeds: messages.flatMap((message) => [message, joinParts(pieces(message, 30))]),
    run(input) {
      for (const isReversed of [false, true]) checkName(IpProtocol.tcp, splitParts(input), isReversed);
    },
  };
}

export const tls = overTcp([tlsRecords(HELLO), tlsRecords(HELLO, 20)]);
export const http = overTcp([
  bytes('GET / HTTP/1.1\r\nAccept: */*\r\nHost: A.example.:80\r\n\r\n'),
  bytes('CONNECT x HTTP/1.1\nhost:[::1]:1\n\n'),
]);

const ACK_FRAME = [3, 0, 0, 1, 0, 0, 0, 0, 0, 0];
const FRAMES = [
  bytes(ACK_FRAME, cryptoFrame(40, HELLO.subarray(40))),
  bytes([1], cryptoFrame(0, HELLO.subarray(0, 40))),
];

/** A part that starts with 1 or 2 is frames, which get that version's valid encryption. Others are datagrams. */
export const quic: Target = {
  seeds: [
    bytes([1], cryptoFrame(0, HELLO)),
    joinParts(FRAMES.map((frames) => bytes([2], frames))),
    bytes(...FRAMES.map((frames) => quicInitial(1, frames, 'some-id'))),
    bytes([0xc3], 'Q046', zeros(20), 'CHLO', [1, 0, 0, 0], 'SNI\0', u32(9).reverse(), 'a.example'),
  ],
  run(input) {
    const datagrams = splitParts(input).map((part) =>
      part[0] === 1 || part[0] === 2 ? quicInitial(part[0] === 1 ? 1 : QUIC_V2, part.subarray(1), 'some-id') : part,
    );
    checkName(IpProtocol.udp, datagrams);
  },
};

const response = new DnsResponse();

function answerIn(input: Buffer, filler: number): string {
  if (!response.read(bytes([filler], input, Buffer.alloc(16, filler)), 1, 1 + input.length)) return '';
  const names = Array.from({ length: response.nameCount }, (_, index) => response.name(index));
  for (const name of names) match(name, PRINTABLE);
  return [...names, ...response.addresses.subarray(0, 4 * response.addressCount)].join();
}

export const dns: Target = {
  seeds: [
    httpsResponse(['192.0.2.1'], ['2001:db8::1']),
    dnsResponse(['a.example', 'b.example', 'c.example'], '192.0.2.1'),
    dnsResponse(['a.example'], '2001:db8::1'),
  ],
  run(input) {
    equal(answerIn(input, 0), answerIn(input, 1), 'bytes past the message changed the result');
  },
};
