import { Frame, LinkType, Packet, PacketDecoder } from '@flowsieve/packets';
import { type Bytes, bytes, ip, tcp, TEST_EPOCH, u16, u32, udp, zeros } from '@flowsieve/packets/testing';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { judgeQuality, qualityFigures, QualityMeter } from './index.ts';

const CALL_NEEDS = { delayMs: 200, jitterMs: 30, lossPercent: 1 };
const [HOME, NETWORK] = [true, false];

class Path {
  readonly meter = new QualityMeter(1);

  constructor() {
    this.meter.open(0);
  }

  segment(milliseconds: number, fromHome: boolean, sequence: number, acknowledged: number, length = 0, flags = 0x10) {
    const segment = tcp(1, 2, { sequence, flags }, zeros(length));
    segment.set(u32(acknowledged), 8);
    this.add(milliseconds, fromHome, 6, segment);
  }

  datagram(milliseconds: number, fromHome: boolean, ...payload: Bytes[]) {
    this.add(milliseconds, fromHome, 17, udp(1, 2, bytes(...payload)));
  }

  rtp(milliseconds: number, fromHome: boolean, sequence: number, timestamp: number, source = 7) {
    this.datagram(milliseconds, fromHome, [0x80, 111], u16(sequence), u32(timestamp), u32(source), zeros(60));
  }

  take() {
    const quality = this.meter.take(0) ?? [];
    return { ...qualityFigures(quality), judgement: judgeQuality(quality, CALL_NEEDS) };
  }

  private add(milliseconds: number, fromHome: boolean, protocol: number, payload: Buffer) {
    const frame = new Frame(ip('192.168.0.2', '192.0.2.1', protocol, payload));
    const { length } = frame.bytes;
    Object.assign(frame, {
      end: length,
      wireLength: length,
      linkType: LinkType.raw,
      time: TEST_EPOCH + 1000 * milliseconds,
    });
    const packet = new Packet();
    new PacketDecoder().decode(frame, packet);
    this.meter.add(0, fromHome, packet);
  }
}

it("splits the handshake's round trip, and leaves a delayed acknowledgement out of the delay", () => {
  const path = new Path();
  path.segment(0, HOME, -1, 0, 0, 0x02);
  path.segment(30, NETWORK, 0, 0, 0, 0x12);
  path.segment(34, HOME, 0, 1);
  path.segment(40, NETWORK, 1, 0, 100);
  path.segment(244, HOME, 0, 101);
  expect(path.take()).toMatchObject({ networkRttMs: 30, homeRttMs: 104, delayMs: 34, judgement: undefined });
  expect(path.meter.take(0)).toBeUndefined();
});

it('takes no round trip from a segment sent twice, and a keep-alive for no retransmission', () => {
  const path = new Path();
  path.segment(0, HOME, 1, 0, 100);
  path.segment(300, HOME, 1, 0, 100);
  path.segment(310, NETWORK, 0, 101);
  path.segment(9000, HOME, 100, 0, 1);
  expect(path.take()).toMatchObject({ networkRttMs: null, lossUpPercent: 50 });
});

it.each([
  ['home', true],
  ['network', false],
])('blames the %s for lost segments of a download', (poorSide, probeSeesBoth) => {
  const path = new Path();
  for (let round = 0; round < 100; round++) {
    const [time, sequence] = [100 * round, 2 ** 32 - 50_000 + 3000 * round];
    const isLost = round % 10 === 5;
    if (!isLost || probeSeesBoth) path.segment(time, NETWORK, sequence, 0, 1500);
    path.segment(time, NETWORK, sequence + 1500, 0, 1500);
    if (isLost) path.segment(time + 40, NETWORK, sequence, 0, 1500);
    path.segment(time + (isLost ? 45 : 5), HOME, 0, sequence + 3000);
  }
  expect(path.take()).toMatchObject({ homeRttMs: 5, judgement: { poorSide, cause: 'loss' } });
});

it.each([1, 16])('finds the same loss with %i segments in a frame', (merged) => {
  const path = new Path();
  for (let first = 0; first < 3200; first += merged) {
    path.segment(first, NETWORK, 1448 * first, 0, 1448 * merged);
    if (first % 320 === 0) path.segment(first, NETWORK, 1448 * first, 0, 1448);
  }
  expect(path.take().lossDownPercent).toBeCloseTo(0.31, 2);
});

it.each([5000, 900_000])('finds no loss after three answers to a SYN, of which %i holds', (sequence) => {
  const path = new Path();
  for (const answer of [900_000, 5000, 7_000_000]) {
    path.segment(0, HOME, 0, 0, 0, 0x02);
    path.segment(30, NETWORK, answer, 1, 0, 0x12);
  }
  path.segment(34, HOME, 1, sequence + 1);
  for (let index = 0; index < 10; index++) path.segment(40 + index, NETWORK, sequence + 1 + 100 * index, 1, 100);
  expect(path.take().lossDownPercent).toBe(0);
});

it('takes no loss from RTP that offload has merged', () => {
  const path = new Path();
  for (let index = 0; index < 800; index += 4)
    path.datagram(index, NETWORK, [0x80, 96], u16(index), u32(90 * index), u32(7), zeros(index < 400 ? 4000 : 1000));
  for (let index = 0; index < 8; index++) path.rtp(800 + index, NETWORK, 800 + (index < 4 ? index : 4 * index), 0);
  expect(path.take().lossDownPercent).toBeNull();
});

it.each([
  ['channel', bytes(u16(0x4001), u16(72))],
  ['indication', bytes(u16(0x0017), u16(88), u32(0x2112a442), zeros(12), u32(0x0012_0005), zeros(8), u32(0x0013_0048))],
])("counts the loss of RTP in a relay's %s", (_, front) => {
  const path = new Path();
  for (let index = 0; index < 200; index++) {
    if (index % 10 !== 5)
      path.datagram(20 * index, NETWORK, front, [0x80, 111], u16(index), u32(960 * index), u32(7), zeros(60));
  }
  expect(path.take().lossDownPercent).toBe(10);
});

it.each([8000, 16_000, 48_000, 90_000])('measures jitter at %i Hz, across wraps', (rate) => {
  const path = new Path();
  for (let index = 0; index < 2000; index++) {
    path.rtp(100 * index + (index % 2) * 40, HOME, 65_000 + index, 2 ** 32 - rate + (index * rate) / 10);
  }
  const { jitterUpMs, lossUpPercent, judgement } = path.take();
  expect(jitterUpMs).toBeCloseTo(40, 0);
  expect({ lossUpPercent, judgement }).toEqual({ lossUpPercent: 0, judgement: { poorSide: 'home', cause: 'jitter' } });
});

it('counts loss in each of two streams, but neither late packets nor copies', () => {
  const path = new Path();
  for (let index = 0; index < 200; index++) {
    const sequence = index === 50 || index === 51 ? 101 - index : index;
    if (index % 20 !== 15) path.rtp(20 * index, NETWORK, sequence, 960 * sequence);
    for (let copy = 0; copy < 2; copy++) path.rtp(20 * index, NETWORK, 9000 + index, 1800 * index, 8);
  }
  expect(path.take()).toMatchObject({ lossDownPercent: 2.5, judgement: { poorSide: 'network', cause: 'loss' } });
});

it('times STUN requests from both sides, unless they were repeated', () => {
  const path = new Path();
  const stun = (time: number, fromHome: boolean, type: number, id: number) => {
    path.datagram(time, fromHome, u16(type), u16(0), u32(0x2112a442), zeros(8), u32(id));
  };
  for (const id of [1, 2, 3]) {
    stun(1000 * id, HOME, 0x0001, id);
    if (id === 3) stun(3100, HOME, 0x0001, id);
    stun(1000 * id + (id === 3 ? 400 : 250), NETWORK, 0x0101, id);
    stun(1000 * id + 500, NETWORK, 0x0001, 10 + id);
    stun(1000 * id + 510, HOME, 0x0101, 10 + id);
  }
  expect(path.take()).toMatchObject({
    networkRttMs: 250,
    homeRttMs: 10,
    judgement: { poorSide: 'network', cause: 'delay' },
  });
});

it('goes on timing requests after any number that were repeated and never answered', () => {
  const path = new Path();
  const stun = (time: number, fromHome: boolean, type: number, id: number) => {
    path.datagram(time, fromHome, u16(type), u16(0), u32(0x2112a442), zeros(8), u32(id));
  };
  for (let id = 0; id < 20_000; id++) stun(0, HOME, 0x0001, id >> 1);
  const ids = Array.from({ length: 100 }, (_, index) => 1e6 + index);
  for (const id of ids) stun(1000, HOME, 0x0001, id);
  for (const id of ids) stun(1020, NETWORK, 0x0101, id);
  expect(path.meter.take(0)?.[0]).toBe(100);
});

it("times QUIC's handshake", () => {
  const path = new Path();
  const sent = [
    [0, HOME, 1],
    [1, HOME, 1],
    [25, NETWORK, 2],
    [26, NETWORK, 2],
    [31, HOME, 3],
    [90, HOME, 3],
  ] as const;
  for (const [time, fromHome, id] of sent)
    path.datagram(time, fromHome, [0xc0], u32(1), [8], u32(id << 24), zeros(1200));
  expect(path.take()).toMatchObject({ networkRttMs: 25, homeRttMs: 6 });
});

it('leaves pauses out of the throughput, and forgets a flow when its slot is used again', () => {
  const path = new Path();
  const send = () => {
    for (let index = 0; index < 100; index++) path.datagram(10 * index + (index < 50 ? 0 : 5000), NETWORK, zeros(972));
  };
  send();
  expect(path.take()).toMatchObject({ throughputDownKbps: 800, throughputUpKbps: null, lossDownPercent: null });
  send();
  path.meter.open(0);
  expect(path.meter.take(0)).toBeUndefined();
});

it('gives whole numbers that are not negative, whatever comes', () => {
  const small = fc.integer({ min: -3000, max: 3000 });
  const step = fc.tuple(fc.nat(2), small, fc.boolean(), fc.nat(6), small, fc.uint8Array({ maxLength: 24 }));
  fc.assert(
    fc.property(fc.array(step, { maxLength: 60, size: 'max' }), (steps) => {
      const path = new Path();
      for (const [kind, time, fromHome, sequence, other, payload] of steps) {
        if (kind === 0) path.segment(time, fromHome, 10 * sequence, other % 70, payload.length, payload.at(0));
        else if (kind === 1) path.rtp(time, fromHome, sequence, other);
        else path.datagram(time, fromHome, payload);
      }
      expect((path.meter.take(0) ?? []).filter((sum) => !Number.isSafeInteger(sum) || sum < 0)).toEqual([]);
    }),
  );
});
