// What mirror ports, tunnels and offloading cards deliver, with the rows that `classify` must give for it.
import { clientHello, cryptoFrame, dnsResponse, pieces, quicInitial, tlsRecords } from '@flowsieve/inspect/testing';
import { LinkType } from '@flowsieve/packets';
import {
  bytes,
  Conversation,
  ethernet,
  ip,
  pcap,
  tcp,
  TEST_EPOCH,
  u16,
  u32,
  udp,
  zeros,
} from '@flowsieve/packets/testing';
import { LINKS, pppoe, TUNNELS, vxlan } from '@flowsieve/packets/testing-links';
import type { Row } from './cli.ts';

export interface AwkwardCase {
  name: string;
  /** Each case has its own, in IPv4 and IPv6, which tells its rows from the others'. */
  servers: string[];
  frames: Buffer[];
  rows: Partial<Row>[];
}

interface Ends {
  talk: Conversation;
  server: string;
  serverV6: string;
}

const HOME = '192.168.1.2';
const HOME_V6 = 'fd00::2';
const ECH_EXTENSION = 0xfe0d;
const NETFLIX = { application: 'netflix', server_name: 'netflix.com' };
const HELLO = tlsRecords(clientHello('netflix.com'));
/** Of `session`. */
const SESSION = { ...NETFLIX, client: HOME, packets: 5, bytes: 5 * 40 + HELLO.length + 900 };

const plain = (...packets: Buffer[]): Buffer[] => packets.map((packet) => ethernet(packet));
const session = (talk: Conversation): Buffer[] => [...talk.handshake(), talk.up(HELLO), talk.down(zeros(900))];
const authenticated = (next: number, payload: Buffer): Buffer => bytes([next, 4], zeros(22), payload);

export const AWKWARD_CASES: AwkwardCase[] = [];

function add(name: string, rows: AwkwardCase['rows'], build: (ends: Ends) => Buffer[]): void {
  const number = AWKWARD_CASES.length + 1;
  const [server, serverV6] = [`203.0.113.${number}`, `2001:db8:1::${number}`];
  const frames = build({ talk: new Conversation(HOME, 40_000, server, 443), server, serverV6 });
  AWKWARD_CASES.push({ name, servers: [server, serverV6], frames, rows });
}

for (const { name, linkType, wrap } of [...LINKS, ...TUNNELS]) {
  if (linkType === LinkType.ethernet) add(name, [SESSION], ({ talk }) => session(talk).map((packet) => wrap(packet)));
}

add('LLC and SNAP', [SESSION], ({ talk }) =>
  session(talk).map((packet) => bytes(zeros(12), u16(8 + packet.length), [0xaa, 0xaa, 3, 0, 0, 0, 8, 0], packet)),
);

add('the same addresses on two VLANs, sessions and tunnels', Array<typeof SESSION>(6).fill(SESSION), ({ talk }) =>
  session(talk).flatMap((packet) =>
    [1, 2].flatMap((id) => [ethernet(packet, id), pppoe(packet, id), vxlan(packet, id)]),
  ),
);

add('two homes on DS-Lite, mirrored through one tunnel', [SESSION, SESSION], ({ talk }) =>
  session(talk).flatMap((packet) => ['a', 'b'].map((home) => vxlan(ip(`2001:db8::${home}`, '2001:db8::1', 4, packet)))),
);

add('a tunnel that carries tags but no IP', [{ protocol: 'gre', packets: 2, subscriber: null }], ({ server }) => {
  const tagged = [bytes(u16(0x8100), u16(5), u16(0x0806), zeros(28)), bytes(u16(0x8864), [0x11, 0, 7])];
  return plain(...tagged.map((rest, id) => ip(HOME, server, 47, bytes(u32(0x6558), zeros(12), rest), { id: id + 1 })));
});

add('a tunnel that is fragmented', [{ ...NETFLIX, packets: 3 }], ({ talk }) => {
  const [head, tail] = pieces(talk.down(zeros(1400)), 1200);
  const outer = (part: Buffer, fragment: number): Buffer =>
    ip('198.51.100.1', '198.51.100.2', 4, part, { id: 7, fragment });
  return plain(outer(talk.up(HELLO), 0), outer(head, 0x2000), outer(tail, 150));
});

add('a long ClientHello in small records, last segment first', [NETFLIX], ({ talk }) => {
  const opening = talk.handshake();
  const segments = pieces(tlsRecords(clientHello('netflix.com', 5000), 500), 1400).map((piece) => talk.up(piece));
  return plain(...opening, ...segments.reverse());
});

for (const version of [1, 0x6b3343cf]) {
  add(`QUIC version ${version}, over shuffled Initials with two connection ids`, [NETFLIX], ({ talk }) => {
    const [first, second, third] = pieces(clientHello('netflix.com', 2000), 800);
    return plain(
      talk.datagramUp(quicInitial(version, cryptoFrame(1600, third), 'first-id')),
      talk.datagramUp(
        quicInitial(version, bytes(cryptoFrame(800, second), cryptoFrame(0, first)), 'first-id', 'later-id'),
      ),
    );
  });
}

add('real ECH', [{ server_name: 'cloudflare-ech.com', service: null }], ({ talk }) =>
  plain(talk.up(tlsRecords(clientHello('cloudflare-ech.com', 200, ECH_EXTENSION)))),
);

add('GREASE ECH', [NETFLIX], ({ talk }) => plain(talk.up(tlsRecords(clientHello('netflix.com', 200, ECH_EXTENSION)))));

add('a host in upper case, with a dot and a port', [NETFLIX], ({ talk }) =>
  plain(talk.up('GET / HTTP/1.1\r\nHOST: NETFLIX.com.:443\r\n\r\n')),
);

add(
  "a CNAME chain in one home's DNS answer",
  [{ subscriber: 'vlan:1', application: 'netflix' }, { service: null }],
  ({ talk, server }) => {
    const answer = dnsResponse(['a.example', 'X.NFLXVIDEO.net', 'b.example'], server);
    const packet = talk.up('x');
    return [
      ethernet(new Conversation(HOME, 5555, '192.168.1.1', 53).datagramDown(answer), 1),
      ethernet(packet, 1),
      ethernet(packet, 2),
    ];
  },
);

add('offloaded frames, one with no IP length', [{ packets: 2, bytes: 80 + 30_000 + 40_000 }], ({ talk }) =>
  plain(talk.down(zeros(30_000)), talk.up(zeros(40_000)).fill(0, 2, 4)),
);

add('every packet again, one hop later', [SESSION], ({ talk }) =>
  session(talk).flatMap((packet) => plain(packet, Buffer.from(packet).fill(63, 8, 9))),
);

add(
  'a SYN-ACK before its SYN, to a server at home',
  [{ server: HOME, server_port: 50_000, packets: 3 }],
  ({ server }) => {
    const [syn, synAck, ack] = new Conversation(server, 80, HOME, 50_000).handshake();
    return plain(synAck, syn, ack);
  },
);

add("only the server's side, in mid-stream", [{ client: HOME, server_port: 50_000, packets: 2 }], ({ server }) => {
  const talk = new Conversation(HOME, 5000, server, 50_000);
  return plain(talk.down(zeros(1400)), talk.down(zeros(1400)));
});

add(
  'a port used again after two resets',
  [
    { ...NETFLIX, packets: 7 },
    { packets: 3, service: null },
  ],
  ({ talk, server }) => {
    const resets = [8, 9].map((id) => ip(server, HOME, 6, tcp(443, 40_000, { sequence: 0, flags: 4 }), { id }));
    return plain(...session(talk), ...resets, ...new Conversation(HOME, 40_000, server, 443, 9e6).handshake());
  },
);

add('IPv6 extension headers, and AH', [NETFLIX, NETFLIX], ({ server, serverV6 }) => {
  const segment = authenticated(6, tcp(40_000, 443, { sequence: 1, flags: 0x18 }, HELLO));
  const chain = bytes([60], zeros(7), [43], zeros(7), [51, 2], zeros(22), segment);
  return plain(ip(HOME, server, 51, segment), ip(HOME_V6, serverV6, 0, chain));
});

add('an endless chain of extension headers', [{ server_port: 0, bytes: 840 }], ({ serverV6 }) =>
  plain(ip(HOME_V6, serverV6, 60, Buffer.alloc(800, bytes([60], zeros(7))))),
);

add(
  'fragments',
  [4, 6].map(() => ({ server_port: 6000, packets: 2 })),
  ({ server, serverV6 }) => {
    const [head, tail] = pieces(udp(40_000, 6000, zeros(1992)), 1200);
    const v6 = (offset: number, part: Buffer): Buffer =>
      ip(HOME_V6, serverV6, 44, bytes([17, 0], u16(offset), u32(9), part));
    const v4 = (fragment: number, part: Buffer): Buffer => ip(HOME, server, 17, part, { id: 9, fragment });
    return plain(v4(0x2000, head), v4(150, tail), v6(1, head), v6(1200, tail));
  },
);

add(
  'protocols without ports, and ARP',
  [
    { protocol: 'icmp', bytes: 28 },
    { protocol: 'esp', bytes: 100 },
  ],
  ({ server }) => [
    ...plain(ip(HOME, server, 1, bytes([8], zeros(7))), ip(HOME, server, 50, bytes(u32(77), u32(1), zeros(72)))),
    bytes(zeros(12), u16(0x0806), zeros(28)),
  ],
);

export function awkwardCapture(): Buffer {
  const frames = AWKWARD_CASES.flatMap((each) => each.frames);
  return pcap(
    frames.map((frame, index) => ({ time: TEST_EPOCH + 10 * index, frame })),
    LinkType.ethernet,
  );
}

/** A case's rows, in the order in which they started. */
export function rowsOf({ servers }: AwkwardCase, rows: Row[]): Row[] {
  return rows
    .filter((row) => servers.includes(row.server) || servers.includes(row.client))
    .sort((a, b) => a.start.localeCompare(b.start));
}
