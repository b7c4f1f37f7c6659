import { clientHello, tlsRecords } from '@flowsieve/inspect/testing';
import { LinkType } from '@flowsieve/packets';
import { Conversation, ethernet, pcap, spaced, zeros } from '@flowsieve/packets/testing';
import { erspan, LINKS, pppoe, TUNNELS, vxlan } from '@flowsieve/packets/testing-links';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { track } from './testing.ts';

function session(client: string, server: string) {
  const talk = new Conversation(client, 40_000, server, 443);
  return [...talk.handshake(), talk.up(tlsRecords(clientHello('a.example'))), talk.down(zeros(900)), talk.up('x')];
}

describe.each([
  ['192.168.1.2', '203.0.113.1'],
  ['2001:db8::2', '2001:db8:1::1'],
])('from %s', (client, server) => {
  const packets = session(client, server);

  it.each([...LINKS, ...TUNNELS])('$name gives the same flow as raw IP', async ({ linkType, wrap }) => {
    const [plain] = (await track(pcap(spaced(packets)))).flows;
    expect(plain).toMatchObject({ client, server, serverName: 'a.example', packetsUp: 4, packetsDown: 2 });
    const { flows } = await track(pcap(spaced(packets.map((packet) => wrap(packet))), linkType));
    expect(flows.map((flow) => ({ ...flow, subscriber: null }))).toEqual([plain]);
  });
});

it('keeps the same addresses apart on each VLAN, session and tunnel', async () => {
  const wraps = [1, 2].flatMap((id) => [
    (p: Buffer) => ethernet(p, id),
    (p: Buffer) => pppoe(p, id),
    (p: Buffer) => vxlan(p, id),
  ]);
  const frames = session('192.168.1.2', '203.0.113.1').flatMap((packet) => wraps.map((wrap) => wrap(packet)));
  const { flows } = await track(pcap(spaced(frames), LinkType.ethernet));
  expect(flows.map(({ subscriber }) => subscriber)).toEqual(
    [1, 2].flatMap((id) => [`vlan:${id}`, `pppoe:${id}`, `tunnel:198.51.100.1-198.51.100.2#${id}`]),
  );
});

it("takes an ERSPAN header's VLAN for a tag, unless the frame has kept its own", async () => {
  const frames = session('192.168.1.2', '203.0.113.1').flatMap((packet) => [
    erspan(ethernet(packet), 1),
    erspan(ethernet(packet, 0), 2),
    erspan(ethernet(packet, 3), 3),
  ]);
  const { flows } = await track(pcap(spaced(frames), LinkType.ethernet));
  expect(flows.map(({ subscriber }) => subscriber)).toEqual(
    [1, 2, 3].map((id) => `tunnel:198.51.100.1-198.51.100.2/vlan:${id}`),
  );
});

it('accounts for every frame, however damaged', () => {
  const packets = [...session('192.168.1.2', '203.0.113.1'), ...session('2001:db8::2', '2001:db8:1::1')];
  const damage = fc.tuple(
    fc.constantFrom(...packets),
    fc.array(fc.tuple(fc.nat(120), fc.nat(255)), { maxLength: 4 }),
    fc.nat(300),
  );
  return fc.assert(
    fc.asyncProperty(
      fc.constantFrom(...LINKS, ...TUNNELS),
      fc.array(damage, { minLength: 100, maxLength: 200 }),
      async ({ linkType, wrap }, cases) => {
        const frames = cases.map(([packet, changes, length]) => {
          const frame = wrap(packet);
          for (const [at, value] of changes) frame[at % frame.length] = value;
          return frame.subarray(0, length);
        });
        const { flows, counters } = await track(pcap(spaced(frames), linkType));
        const counted = flows.reduce((sum, flow) => sum + flow.packetsUp + flow.packetsDown, 0);
        expect(counted + counters.notIp + counters.duplicates).toBe(frames.length);
      },
    ),
    { numRuns: 25 },
  );
});
