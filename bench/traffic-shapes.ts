// Captures that each hold one kind of traffic, for one home. `buildManyHomes` multiplies them.
import { clientHello, cryptoFrame, dnsResponse, quicInitial, tlsRecords } from '@flowsieve/inspect/testing';
import { Conversation, zeros } from '@flowsieve/packets/testing';

const HOME = '192.168.1.2';
const QUIC_VERSION_1 = 1;
const FULL_PAYLOAD = zeros(1200);

export interface TrafficShape {
  /** Of the whole capture. */
  flows: number;
  /** The IP packets of a home's flow. */
  packetsOf(flow: number): Buffer[];
}

const server = (flow: number): string => `203.0.${flow >> 8}.${flow & 0xff}`;
const name = (flow: number): string => `host-${flow}.site-${flow}.example`;
const repeat = (count: number, packet: () => Buffer): Buffer[] => Array.from({ length: count }, packet);

function download(talk: Conversation, flow: number, packets: number): Buffer[] {
  const hello = talk.handshake().concat(talk.up(tlsRecords(clientHello(name(flow)))));
  return [...hello, ...repeat(packets, () => talk.down(FULL_PAYLOAD)), ...talk.close()];
}

export const TRAFFIC_SHAPES: Record<string, TrafficShape> = {
  'IPv4, TLS': {
    flows: 20_000,
    packetsOf: (flow) => download(new Conversation(HOME, 40_000, server(flow), 443), flow, 14),
  },
  'IPv6, TLS': {
    flows: 20_000,
    packetsOf: (flow) => download(new Conversation('fd00::2', 40_000, `2001:db8:ffff::${flow}`, 443), flow, 14),
  },
  QUIC: {
    flows: 20_000,
    packetsOf(flow) {
      const talk = new Conversation(HOME, 40_000, server(flow), 443);
      const hello = cryptoFrame(0, clientHello(name(flow), 1000));
      const initial = talk.datagramUp(quicInitial(QUIC_VERSION_1, hello, String(flow).padStart(8, '0')));
      return [initial, ...repeat(9, () => talk.datagramDown(FULL_PAYLOAD))];
    },
  },
  'DNS look-ups': {
    flows: 60_000,
    packetsOf(flow) {
      const talk = new Conversation(HOME, 20_000 + flow, '203.0.113.53', 53);
      return [talk.datagramUp(zeros(40)), talk.datagramDown(dnsResponse([name(flow)], server(flow)))];
    },
  },
  scan: {
    flows: 60_000,
    packetsOf: (flow) => new Conversation(HOME, 40_000, server(flow), 23).handshake().slice(0, 1),
  },
  bulk: { flows: 200, packetsOf: (flow) => download(new Conversation(HOME, 40_000, server(flow), 443), flow, 2000) },
};
