import type { Service } from '@flowsieve/catalog';
import type { FlowReport } from '@flowsieve/flows';
import { DESTINATION, IpProtocol, Packet, setIpv4, SOURCE } from '@flowsieve/packets';
import { describe, expect, test } from 'vitest';
import { CALLS, labelled, service, UPDATES, VIDEO } from '../testing.ts';
import { type Mark, MarkPolicy } from './mark-policy.ts';

const { tcp, udp } = IpProtocol;
const SEGMENT = 1448;

/** A flow between two fixed hosts, on a clock of its own. */
class Flow {
  seconds = 1000;
  /** Seconds from the start until it first lost its class. */
  demotedAfter: number | undefined;
  readonly mark: Mark;
  private readonly packet = new Packet();

  constructor(label: Service, protocol: number, serverPort = 443, policy = new MarkPolicy(), server = 2) {
    const report = { protocol, client: [0, 0, 0xffff, 1], server: [0, 0, 0xffff, server], subscriber: null };
    this.mark = policy.markOf(labelled(report as unknown as FlowReport, label));
    Object.assign(this.packet, { protocol, sourcePort: serverPort });
  }

  /** Sends `bytes` at the link's speed, in packets of at most `size`. */
  send(bytes: number, megabits: number, size = SEGMENT, isUp = false) {
    const { packet, mark } = this;
    setIpv4(packet.addresses, isUp ? SOURCE : DESTINATION, 1);
    setIpv4(packet.addresses, isUp ? DESTINATION : SOURCE, 2);
    for (let left = bytes; left > 0; left -= size) {
      packet.payloadLength = Math.min(left, size);
      packet.ipLength = packet.payloadLength + 52;
      packet.time = Math.round((this.seconds += (8 * packet.ipLength) / (megabits * 1e6)) * 1e6);
      mark.count(packet);
      if (mark.dscp !== mark.classDscp) this.demotedAfter ??= this.seconds - 1000;
    }
  }

  /** One-way video of 30 frames a second, with a large key frame every five. */
  sendVideo(seconds: number, megabits: number, size: number) {
    for (let frame = 0; frame < 30 * seconds; frame++) {
      const next = this.seconds + 1 / 30;
      const bytes = Math.round(((megabits * 1e6) / 8 / 30) * (frame % 150 === 0 ? 10 : 0.9)) + ((frame * 37) % 500);
      this.send(bytes, 1000, size);
      this.seconds = Math.max(this.seconds, next);
    }
  }

  /** A player that asks for 4-second segments until it is two minutes ahead. */
  play(seconds: number, megabits: number, linkMegabits: number) {
    const start = this.seconds;
    for (let fetched = 0; fetched < seconds; fetched += 4) {
      this.seconds = Math.max(this.seconds, start + fetched - 120);
      this.send(400, linkMegabits, SEGMENT, true);
      this.send(megabits * 500_000, linkMegabits, 10 * SEGMENT);
    }
  }
}

describe('a download', () => {
  test.each([
    ['a slow link', tcp, 5, SEGMENT, 4],
    ['a slow link, merged by offloading', tcp, 5, 7 * SEGMENT, 4],
    ['a slow link, over QUIC', udp, 5, 1350, 4],
    ['a fast link', tcp, 900, SEGMENT, 0.1],
  ])("with a call's name loses the class on %s", (_, protocol, megabits, size, withinSeconds) => {
    const flow = new Flow(CALLS, protocol);
    flow.send(1500 * size, megabits, size);
    flow.send(1500 * size, megabits, size);
    expect(flow.demotedAfter).toBeLessThan(withinSeconds);
    expect(flow.mark.dscp).toBe(0);
  });

  test('that is cut into frames is given away by its rate', () => {
    const flow = new Flow(CALLS, udp, 3478);
    flow.sendVideo(10, 80, 1100);
    expect(flow.demotedAfter).toBeLessThan(3);
  });

  test.each([20, 900])("with a streaming service's name loses the class at %i Mbit/s", (megabits) => {
    const flow = new Flow(VIDEO, tcp);
    flow.send(20_000 * 10 * SEGMENT, megabits, 10 * SEGMENT);
    expect(flow.mark.dscp).toBe(0);
  });

  test('in pieces, like a stream, loses the class if it is faster than any', () => {
    const flow = new Flow(VIDEO, tcp);
    flow.play(120, 200, 900);
    expect(flow.demotedAfter).toBeLessThan(12);
  });

  test('gains nothing from a new connection, and costs neither the call beside it nor other servers', () => {
    const policy = new MarkPolicy();
    new Flow(CALLS, tcp, 443, policy).send(3000 * SEGMENT, 50);
    expect(new Flow(CALLS, tcp, 8443, policy).mark.dscp).toBe(0);
    expect(new Flow(CALLS, udp, 443, policy).mark.dscp).toBe(34);
    expect(new Flow(CALLS, tcp, 443, policy, 3).mark.dscp).toBe(34);
  });

  test('that turns into a call gets the class back', () => {
    const flow = new Flow(CALLS, tcp);
    flow.send(30_000 * SEGMENT, 100);
    expect(flow.mark.dscp).toBe(0);
    flow.sendVideo(10, 2, SEGMENT);
    expect(flow.mark.dscp).toBe(34);
  });

  test('in a low class stays there', () => {
    const flow = new Flow(UPDATES, tcp);
    flow.send(3000 * SEGMENT, 900);
    expect(flow.mark.dscp).toBe(1);
  });
});

describe('media keeps its class', () => {
  test.each([
    ['a 4K call', CALLS, udp, 3478, 20, 1200],
    ['a call relayed through port 443', CALLS, udp, 443, 8, 1210],
    ['a call over TCP', CALLS, tcp, 443, 8, SEGMENT],
    ['a call over TCP, merged by offloading', CALLS, tcp, 443, 8, 40 * SEGMENT],
    ['a cloud game', service('cloud-gaming', 34), udp, 49003, 100, 1408],
    ['a live stream', service('live-streaming', 24), tcp, 1935, 50, 40 * SEGMENT],
  ])('%s', (_, label, protocol, port, megabits, size) => {
    const flow = new Flow(label, protocol, port);
    flow.sendVideo(120, megabits, size);
    expect(flow.demotedAfter).toBeUndefined();
  });

  test.each([
    [25, 27],
    [25, 1000],
    [50, 1000],
  ])('a 4K film of %i Mbit/s on a link of %i', (megabits, linkMegabits) => {
    const flow = new Flow(VIDEO, tcp);
    flow.play(1200, megabits, linkMegabits);
    expect(flow.demotedAfter).toBeUndefined();
  });
});
