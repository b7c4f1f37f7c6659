// Captures in which a few homes' connections fall silent while millions of new flows arrive.
import { clientHello, dnsResponse, tlsRecords } from '@flowsieve/inspect/testing';
import { LinkType, pcapFileHeader, pcapRecord } from '@flowsieve/packets';
import { Conversation, ethernet, TEST_EPOCH, zeros } from '@flowsieve/packets/testing';
import { vxlan } from '@flowsieve/packets/testing-links';

export interface Flood {
  name: string;
  /** One flow. Wherever `ATTACKER` stands, each copy gets an address of its own. */
  frames: Buffer[];
}

export const ESTABLISHED_FLOWS = 1000;
export const ESTABLISHED_PACKETS = 8;
export const ESTABLISHED_SERVER = '203.0.113.77';
const ATTACKER = Buffer.of(100, 99, 98, 97);
const FLOWS_PER_CHUNK = 1000;
const MICROSECONDS_PER_FLOW = 10;

const inbound = (port: number): Conversation => new Conversation(ATTACKER.join('.'), 40_000, '192.168.1.2', port);
const plain = (...packets: Buffer[]): Buffer[] => packets.map((packet) => ethernet(packet));
const twice = inbound(9000);

export const FLOODS: Flood[] = [
  { name: 'syn', frames: plain(inbound(443).handshake()[0]) },
  { name: 'udp', frames: plain(twice.datagramUp(zeros(20)), twice.datagramUp(zeros(30))) },
  {
    name: 'unfinished-hellos',
    frames: plain(inbound(443).up(tlsRecords(clientHello('a.example', 900)).subarray(0, 99))),
  },
  { name: 'long-names', frames: plain(inbound(80).up(`GET / HTTP/1.1\r\nHost: ${'a'.repeat(250)}\r\n`)) },
  {
    name: 'dns-answers',
    frames: plain(
      new Conversation(ATTACKER.join('.'), 5000, '192.168.1.1', 53).datagramDown(
        dnsResponse([`${'a'.repeat(60)}.`.repeat(3) + 'netflix.com'], '192.0.2.1'),
      ),
    ),
  },
  { name: 'tunnels', frames: [vxlan(inbound(443).handshake()[0]).fill(ATTACKER, 26, 30)] },
];

export function* floodCapture({ frames }: Flood, flows: number): Generator<Buffer> {
  const homes = Array.from(
    { length: ESTABLISHED_FLOWS },
    (_, index) => new Conversation('192.168.1.2', 10_000 + index, ESTABLISHED_SERVER, 443),
  );
  let time = TEST_EPOCH;
  // Every other home is on a VLAN.
  const fromHomes = (packetsOf: (talk: Conversation) => Buffer[]): Buffer =>
    Buffer.concat(
      homes.flatMap((talk, index) =>
        packetsOf(talk).map((packet) => pcapRecord(time++, index % 2 ? ethernet(packet, index) : ethernet(packet))),
      ),
    );

  yield pcapFileHeader(LinkType.ethernet);
  const hello = tlsRecords(clientHello('www.netflix.com'));
  yield fromHomes((talk) => [...talk.handshake(), talk.up(hello), talk.down(zeros(1400)), talk.up(zeros(80))]);
  const places = frames.map((frame) => frame.indexOf(ATTACKER));
  for (let flow = 0; flow < flows;) {
    const records: Buffer[] = [];
    for (const end = Math.min(flows, flow + FLOWS_PER_CHUNK); flow < end; flow++) {
      time += MICROSECONDS_PER_FLOW;
      frames.forEach((frame, index) => {
        const record = pcapRecord(time, frame);
        record.writeUInt32BE(0x64_00_00_00 + flow, record.length - frame.length + places[index]);
        records.push(record);
      });
    }
    yield Buffer.concat(records);
  }
  yield fromHomes((talk) => [talk.up(zeros(90)), talk.down(zeros(1300))]);
}
