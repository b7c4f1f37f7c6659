import { Frame, LinkType } from '@flowsieve/packets';
import { bytes, Conversation, ip, pcap, spaced, tcp, TEST_EPOCH, u32, udp, zeros } from '@flowsieve/packets/testing';
import { describe, expect, it } from 'vitest';
import { FlowTracker } from './flow-tracker.ts';
import { gapCode, gapOfCode, isFromServer, packetSize, packPacket } from './packet-window.ts';
import { track, type TrackedFlow } from './testing.ts';

const HOME = '192.168.1.2';
const SERVER = '203.0.113.1';
const SECOND = 1e6;
const talk = (port = 40_000, sequence?: number) => new Conversation(HOME, port, SERVER, 8443, sequence);
const flowsOf = async (packets: Buffer[]) => (await track(pcap(spaced(packets)))).flows;
const sizesOf = ({ windows }: TrackedFlow) =>
  windows[0].packets.map((packet) => packetSize(packet) * (isFromServer(packet) ? -1 : 1));

describe('windows', () => {
  it('hold data packets only, without retransmissions, which are still billed', async () => {
    const t = talk();
    const packets = [...t.handshake(), t.up(zeros(100)), t.down(zeros(200))];
    const resent = Buffer.from(packets[4]).fill(99, 4, 6);
    const [flow] = await flowsOf([...packets, resent, t.up(zeros(5))]);
    expect(sizesOf(flow)).toEqual([100, -200, 5]);
    expect(flow).toMatchObject({
      packetsDown: 3,
      bytesDown: 40 + 240 + 240,
      windows: [{ atOpening: true, isUdp: false }],
    });
  });

  it('split offloaded frames at the agreed segment size, also without an IP length', async () => {
    const t = talk();
    const packets = [...t.handshake(1400), t.down(zeros(3000)), t.up(zeros(1500)).fill(0, 2, 4)];
    expect(sizesOf((await flowsOf(packets))[0])).toEqual([-1400, -1400, -200, 1400, 100]);
  });

  it('are the same under a snap length', async () => {
    const t = talk();
    const frames = spaced([...t.handshake(), t.up(zeros(500)), t.down(zeros(1400))]);
    expect(await track(pcap(frames, undefined, 40))).toEqual(await track(pcap(frames)));
  });

  it('are the first and the latest three of a long flow', async () => {
    const t = talk();
    const [flow] = await flowsOf(Array.from({ length: 1300 }, (_, index) => t.down(zeros(index + 1))));
    expect(flow.windows.map(({ offset, packets }) => [offset, packetSize(packets[0]), packets.length])).toEqual(
      [0, 312, 624, 1248].map((offset) => [offset, offset + 1, 39]),
    );
  });

  it('keep a gap to within an eighth, and never a negative one', () => {
    for (const gap of [0, 1, 7, 999, 123_456, 60 * SECOND]) {
      const kept = gapOfCode(gapCode(packPacket(1, false, gap)));
      expect(kept <= gap && gap <= kept * 1.125 + 1).toBe(true);
    }
    expect(gapCode(packPacket(1, false, -5))).toBe(0);
  });
});

describe('direction', () => {
  it('comes from the flags when the SYN-ACK is stored first', async () => {
    const [syn, synAck, ack] = new Conversation(SERVER, 80, HOME, 40_000).handshake();
    expect(await flowsOf([synAck, syn, ack])).toMatchObject([{ client: SERVER, packetsUp: 2 }]);
  });

  it("comes from the home's side in mid-stream", async () => {
    expect(await flowsOf([talk().down('x')])).toMatchObject([
      { client: HOME, packetsDown: 1, windows: [{ atOpening: false }] },
    ]);
    const capture = pcap(spaced([new Conversation('198.51.100.7', 5000, SERVER, 6000).datagramDown('x')]));
    expect((await track(capture, { homeNetworks: ['198.51.100.0/24'] })).flows[0].client).toBe('198.51.100.7');
  });
});

describe("the home's end", () => {
  it.each([
    [1328, '87.141.215.251', '232.0.20.35', false],
    [1316, '10.1.1.1', '239.186.64.1', false],
    [1316, '2001:db8::1', 'ff3e::8000:1', false],
    [200, HOME, '239.0.0.250', true],
    [1300, HOME, '239.255.255.250', true],
    [1300, HOME, '224.0.0.251', true],
    [1300, '2001:db8::1', 'ff02::fb', true],
  ])('of %i bytes from %s to %s is the sender: %s', async (length, sender, group, clientIsHome) => {
    const datagram = new Conversation(sender, 5000, group, 5000).datagramUp('x'.repeat(length));
    expect(await flowsOf([datagram])).toMatchObject([{ clientIsHome }]);
  });

  it("is the named one, also inside the link's prefix", async () => {
    const [syn] = new Conversation('fd00::9', 40_000, '2001:db8:a::2', 22).handshake();
    const options = { homeNetworks: ['2001:db8:a::/56'], linkNetworks: () => ['2001:db8:a::1/64'] };
    expect((await track(pcap(spaced([syn])), options)).flows).toMatchObject([{ clientIsHome: false }]);
  });

  it("follows the link's prefix when that changes", async () => {
    const prefixes = ['2001:db8:a::1/64', '2001:db8:b::1/64'];
    const inbound = (home: string) => new Conversation('2001:db8:ff::9', 40_000, home, 22).handshake()[0];
    const [before, after] = [inbound('2001:db8:a::2'), inbound('2001:db8:b::2')];
    const meanwhile = Array.from({ length: 40 }, (_, port) =>
      new Conversation(HOME, port + 1, SERVER, 9).datagramUp('x'),
    );
    const linkNetworks = () => prefixes.splice(0, 1);
    const { flows } = await track(pcap(spaced([before, ...meanwhile, after])), { linkNetworks });
    expect(flows.filter(({ serverPort }) => serverPort === 22)).toMatchObject([
      { clientIsHome: false },
      { clientIsHome: false },
    ]);
  });
});

describe('a flow ends', () => {
  it('on a new initial sequence number, but not on a repeated SYN or FIN', async () => {
    const [first, second] = [talk(), talk(40_000, 5_000_000)];
    const opening = first.handshake();
    const packets = [opening[0], ...opening, first.up('x'), ...first.close()];
    const flows = await flowsOf([
      ...packets,
      Buffer.from(packets[5]).fill(99, 4, 6),
      ...second.handshake(),
      second.up('yy'),
    ]);
    expect(flows.map((flow) => [flow.packetsUp + flow.packetsDown, sizesOf(flow)])).toEqual([
      [8, [1]],
      [4, [2]],
    ]);
  });

  it('after its idle time, while the link stays busy', async () => {
    const [quiet, busy] = [talk(1111), talk(2222)];
    const frames = Array.from({ length: 30 }, (_, index) => ({
      time: TEST_EPOCH + index * 10 * SECOND,
      frame: (index % 29 === 0 ? quiet : busy).datagramUp('x'),
    }));
    expect((await track(pcap(frames))).flows.map(({ clientPort }) => clientPort)).toEqual([1111, 2222, 1111]);
  });

  it.each([86_400, -86_400])('not because the clock jumps by %i s', async (jump) => {
    const t = talk();
    const frames = [0, 1, jump, jump + 1].map((seconds) => ({
      time: TEST_EPOCH + seconds * SECOND,
      frame: t.datagramUp('x'),
    }));
    expect((await track(pcap(frames))).flows).toMatchObject([
      { packetsUp: 4, start: Math.min(...frames.map(({ time }) => time)) },
    ]);
  });

  it('early in a flood, unless it is established', async () => {
    const t = talk();
    const flood = Array.from({ length: 5000 }, (_, index) =>
      ip('198.51.100.9', HOME, 6, tcp(1024 + index, 80, { sequence: 1, flags: 2 })),
    );
    const packets = [...t.handshake(), t.up('a'), t.down('b'), ...flood, t.up('c')];
    const { flows, counters } = await track(pcap(spaced(packets)), { maxFlows: 100 });
    expect([flows.length, counters.evictions]).toEqual([5001, 4901]);
    expect(sizesOf(flows[0])).toEqual([1, -1, 1]);
  });
});

describe('counts', () => {
  it('take a mirrored packet once', async () => {
    const t = talk();
    const frames = spaced([...t.handshake(), t.up('abc'), t.down('def'), t.datagramUp('ghi')]);
    const twice = await track(
      pcap(
        frames.flatMap(({ time, frame }) => [
          { time, frame },
          { time: time + 20, frame },
        ]),
      ),
    );
    expect(twice.flows).toEqual((await track(pcap(frames))).flows);
    expect(twice.counters.duplicates).toBe(6);
  });

  it('keep look-alike packets whose payload was not captured', async () => {
    const frame = ip('2001:db8::1', '2001:db8::2', 17, udp(443, 50_000, zeros(1200)));
    const frames = [0, 10, 20].map((time) => ({ time: TEST_EPOCH + time, frame }));
    expect((await track(pcap(frames, undefined, 48))).flows).toMatchObject([{ packetsDown: 3 }]);
  });

  it('add later fragments to the flow of the first', async () => {
    const datagram = udp(5000, 6000, zeros(1992));
    const [head, tail] = [datagram.subarray(0, 1200), datagram.subarray(1200)];
    const v6 = (offset: number, part: Buffer) =>
      ip('fd00::1', '2001:db8::2', 0, bytes([44], zeros(7), [17, 0, offset >> 8, offset & 0xff], u32(9), part));
    const packets = [
      ip(HOME, SERVER, 17, head, { id: 9, fragment: 0x2000 }),
      ip(HOME, SERVER, 17, tail, { id: 9, fragment: 150 }),
      v6(1, head),
      v6(1200, tail),
    ];
    expect(await flowsOf(packets)).toMatchObject([
      { serverPort: 6000, packetsUp: 2, bytesUp: 2040 },
      { serverPort: 6000, packetsUp: 2, bytesUp: 2112 },
    ]);
  });

  it('add a fragment that has overtaken its first, and count one whose first never comes', async () => {
    const datagram = udp(5000, 6000, zeros(1992));
    const head = (id: number) => ip(HOME, SERVER, 17, datagram.subarray(0, 1200), { id, fragment: 0x2000 });
    const tail = (id: number) => ip(HOME, SERVER, 17, datagram.subarray(1200), { id, fragment: 150 });
    expect(await flowsOf([tail(1), tail(2), tail(3), head(2), head(1)])).toMatchObject([
      { serverPort: 0, packetsUp: 1, bytesUp: 820 },
      { serverPort: 6000, packetsUp: 4, bytesUp: 4080 },
    ]);
    const mirrored = [tail(1), head(1)].flatMap((frame, index) =>
      [0, 5].map((delay) => ({ time: TEST_EPOCH + 5000 * index + delay, frame })),
    );
    expect(await track(pcap(mirrored))).toMatchObject({ flows: [{ packetsUp: 2 }], counters: { duplicates: 2 } });
    const orphans = Array.from({ length: 1000 }, (_, id) => ({ time: TEST_EPOCH, frame: tail(id + 1) }));
    expect((await track(pcap(orphans))).flows).toMatchObject([{ serverPort: 0, packetsUp: 1000 }]);
  });

  it("keep an early fragment waiting through a live link's short pause, and not through a long one", () => {
    const portsAfter = (pause: number) => {
      const tracker = new FlowTracker({ maxFlows: 10 });
      const add = (payload: Buffer, fragment: number) => {
        const frame = new Frame(bytes(ip(HOME, SERVER, 17, payload, { id: 1, fragment }), zeros(256)));
        const end = 20 + payload.length;
        tracker.intake.addFrame(Object.assign(frame, { end, wireLength: end, linkType: LinkType.raw }));
      };
      add(zeros(8), 2);
      tracker.idle(pause);
      add(udp(5000, 6000, zeros(16)).subarray(0, 16), 0x2000);
      while (tracker.drain());
      return [...tracker.settled, ...tracker.unsettled].map(({ serverPort }) => serverPort);
    };
    expect([0.4 * SECOND, 2 * SECOND].map(portsAfter)).toEqual([[6000], [0, 6000]]);
  });

  it('include protocols without ports', async () => {
    expect(await flowsOf([ip(HOME, SERVER, 50, zeros(80))])).toMatchObject([
      { protocol: 50, serverPort: 0, bytesUp: 100 },
    ]);
  });
});

it("reports the openings of the device's latest two other flows to the same server", async () => {
  const neighbour = new Conversation('192.168.1.3', 40_000, SERVER, 8443).up(zeros(9));
  const packets = [1, 2, 3, 4].map((size) => talk(40_000 + size).up(zeros(size)));
  const flows = await flowsOf([neighbour, ...packets, ...talk(50_000).handshake()]);
  const earlier = flows.map(({ earlierWindows }) => earlierWindows.map((window) => packetSize(window.packets[0])));
  expect(earlier).toEqual([[], [4, 3], [4, 3], [4, 2], [3, 2], [4, 3]]);
});

it('takes a segment that fills a gap for new data, once', async () => {
  const t = talk();
  const opening = t.handshake();
  const [first, second, third] = [1, 2, 3].map((size) => t.down(zeros(size)));
  const frames = [...opening, third, first, second, first].map((frame, index) => ({
    time: TEST_EPOCH + index * SECOND,
    frame,
  }));
  expect(sizesOf((await track(pcap(frames))).flows[0])).toEqual([-3, -1, -2]);
});

it('starts a flow on a SYN after a connection that it joined in mid-stream', async () => {
  const old = talk();
  const flows = await flowsOf([old.down('x'), old.up([]), ...talk(40_000, 5_000_000).handshake()]);
  expect(flows.map(({ packetsUp, packetsDown }) => packetsUp + packetsDown)).toEqual([2, 3]);
});

it('keeps time by the later of two clocks', async () => {
  const [quiet, busy] = [talk(1111), talk(2222)];
  const frames = Array.from({ length: 40 }, (_, index) => ({
    time: TEST_EPOCH + (index * 10 + (index % 2) * 3600) * SECOND,
    frame: (index % 38 === 1 ? quiet : busy).datagramUp('x'),
  }));
  expect((await track(pcap(frames))).flows.filter(({ clientPort }) => clientPort === 1111)).toHaveLength(2);
});

it.each([Infinity, 68])(
  'keeps QUIC packets that differ only after a long connection id, at snap length %d',
  async (snapLength) => {
    const t = new Conversation('2001:db8::1', 50_000, '2001:db8::2', 443);
    const frames = [1, 2, 3].map((n) => ({
      time: TEST_EPOCH + n,
      frame: t.datagramDown(bytes(Buffer.alloc(21, 0x41), [n], zeros(99))),
    }));
    expect((await track(pcap(frames, undefined, snapLength))).flows).toMatchObject([{ packetsDown: 3 }]);
  },
);

it('takes a late repeat for a copy only if the sender numbers its packets', async () => {
  const sent = (...ids: number[]) => flowsOf(ids.map((id) => ip(HOME, SERVER, 17, udp(5000, 6000, 'same'), { id })));
  expect([await sent(1, 2, 2, 3, 3), await sent(1, 1, 1)]).toMatchObject([[{ packetsUp: 3 }], [{ packetsUp: 3 }]]);
});
