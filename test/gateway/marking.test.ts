import { join } from 'node:path';
import { ethernet, ip, pcap, spaced, zeros } from '@flowsieve/packets/testing';
import { describe, expect, onTestFinished, test } from 'vitest';
import { ROOT, SAMPLE, scratchFolder } from '../cli.ts';
import { type Family, HOME, HomeNetwork, LAN_MAC, SERVER } from './network.ts';
import { Probe, QUEUES } from './probe.ts';
import { until } from './program.ts';
import { Arrivals, startCall, startDownload, type Traffic } from './traffic.ts';

const [AF11, AF41, EF] = [10, 34, 46];
const ECT_1 = 1;
const EXPERIMENTAL_PROTOCOL = 253;
const FAMILIES: Family[] = ['IPv4', 'IPv6'];
const MARK_LAN = ['--interface', 'lan', '--mark'];

function stopAfterwards<Thing extends { stop(): unknown }>(thing: Thing): Thing {
  onTestFinished(async () => {
    await thing.stop();
  });
  return thing;
}

/** A network, with a watch on what arrives at both of its ends. */
function watchedNetwork(hasNat: boolean) {
  const network = new HomeNetwork(hasNat);
  const ends = (['home', 'internet'] as const).map((at) => stopAfterwards(new Arrivals(network, at)));
  const untilMarked = (traffic: Traffic, dscp: number) =>
    until(`both directions have DSCP ${dscp}`, () => ends.every((end) => end.of(traffic).at(-1)?.dscp === dscp));
  const startProbe = (options = MARK_LAN, wrapper?: string[]) =>
    stopAfterwards(new Probe(network.gateway, options, wrapper));
  return { network, gateway: network.gateway, ends, untilMarked, startProbe };
}

test.each([
  ['a router', false, 'lan'],
  ['the home side of a NAT', true, 'lan'],
  ['the far side of a NAT', true, 'wan'],
])('on %s, calls are marked in both directions and keep their ECN', async (_, hasNat, side) => {
  const { network, ends, untilMarked, startProbe } = watchedNetwork(hasNat);
  network.sendWith(AF11, ECT_1);
  const probe = await startProbe(['--interface', side, '--mark']).started();
  for (const family of FAMILIES) {
    const call = stopAfterwards(await startCall(network, family));
    await untilMarked(call, AF41);
    for (const arrivals of ends.map((end) => end.of(call))) {
      expect(new Set(arrivals.map(({ ecn }) => ecn))).toEqual(new Set([ECT_1]));
      const firstMarked = arrivals.findIndex(({ dscp }) => dscp === AF41);
      expect(arrivals.map(({ dscp }) => dscp)).toEqual(arrivals.map((_, index) => (index < firstMarked ? AF11 : AF41)));
    }
    // The hosts drop a packet whose checksum is wrong.
    const answered = call.roundTrips.length;
    await until('the call goes on', () => call.roundTrips.length > answered + 5);
  }
  expect(await probe.metric('flowsieve_marking_failures_total')).toBe(0);
  expect(probe.stderr).not.toMatch(/"level":"(warn|error)"/);
});

test('an unknown flow keeps its DSCP', async () => {
  const { network, ends, untilMarked, startProbe } = watchedNetwork(false);
  await startProbe().started();
  const packet = ethernet(ip(HOME.IPv6, SERVER.IPv6, EXPERIMENTAL_PROTOCOL, zeros(100)));
  packet.write(LAN_MAC.replaceAll(':', ''), 'hex');
  packet.writeUInt16BE(0x6000 | (EF << 6), 14);
  const file = join(scratchFolder({ file: pcap(spaced(new Array<Buffer>(50).fill(packet))) }), 'file');
  const replay = () => network.home.run(`tcpreplay --quiet --pps 200 --intf1 eth0 ${file}`);
  replay();
  // A later flow's mark shows that the verdict has come.
  await untilMarked(stopAfterwards(await startCall(network, 'IPv4')), AF41);
  replay();
  const unknown = () => ends[1].of({ serverPort: 0 }).filter(({ protocol }) => protocol === EXPERIMENTAL_PROTOCOL);
  await until('all have arrived', () => unknown().length === 100);
  expect(new Set(unknown().map(({ dscp }) => dscp))).toEqual(new Set([EF]));
});

test.each(FAMILIES)("an %s download with a call's name and mark leaves the calls' queue", async (family) => {
  const { network, gateway, ends, untilMarked, startProbe } = watchedNetwork(false);
  network.sendWith(EF, 0);
  gateway.run(`${QUEUES} lan 20000`);
  const probe = await startProbe().started();
  const call = stopAfterwards(await startCall(network, family));
  const download = stopAfterwards(await startDownload(network, family, 'zoom.us'));
  await untilMarked(download, 0);
  expect(ends[0].of(download).some(({ dscp }) => dscp === AF41)).toBe(true);
  await untilMarked(call, AF41);
  expect(await probe.metric('flowsieve_marking_demotions_total')).toBeGreaterThan(0);

  const sentIn = (id: string) => Number(/Sent (\d+)/.exec(gateway.run(`tc -s class show dev lan classid ${id}`))?.[1]);
  const [calls, others] = [sentIn('1:10'), sentIn('1:30')];
  await until('the download goes on', () => sentIn('1:30') > others + 1e6);
  expect(sentIn('1:10') - calls).toBeGreaterThan(0);
  expect(sentIn('1:10') - calls).toBeLessThan((sentIn('1:30') - others) / 4);
});

describe('the ruleset', () => {
  test.each(['SIGTERM', 'SIGKILL'] as const)('is as it was after %s', async (signal) => {
    const { network, gateway, untilMarked, startProbe } = watchedNetwork(true);
    const before = gateway.run('nft list ruleset');
    const probe = await startProbe().started();
    const call = stopAfterwards(await startCall(network, 'IPv4'));
    await untilMarked(call, AF41);
    expect(gateway.run('nft list tables')).toBe('table inet firewall\ntable inet flowsieve_lan\n');
    expect(gateway.run('nft list table inet firewall')).toBe(before);
    expect(await probe.stop(signal)).toBe(signal === 'SIGTERM' ? 0 : null);
    expect(gateway.run('nft list ruleset')).toBe(before);
    await untilMarked(call, 0);
  });

  test('can be flushed by a firewall, and marking goes on', async () => {
    const { network, gateway, untilMarked, startProbe } = watchedNetwork(false);
    await startProbe().started();
    gateway.run('nft flush ruleset');
    await untilMarked(stopAfterwards(await startCall(network, 'IPv4')), AF41);
  });

  test('is not touched unless marking is asked for', async () => {
    const { gateway, startProbe } = watchedNetwork(false);
    await startProbe(['--interface', 'lan', '--sflow', '127.0.0.1:6343']).started();
    expect(gateway.run('nft list ruleset')).toBe('');
  });
});

describe('a start', () => {
  test.each([
    ['CAP_NET_ADMIN', MARK_LAN, ['--bounding-set', '-net_admin']],
    ['CAP_NET_RAW', MARK_LAN, ['--bounding-set', '-net_raw']],
    ['--mark needs --interface', ['--file', join(ROOT, SAMPLE), '--mark'], []],
  ])('fails with "%s", and leaves no rule', async (message, options, limits) => {
    const { gateway, startProbe } = watchedNetwork(false);
    const probe = startProbe(options, limits);
    expect(await probe.ended).toBeGreaterThan(0);
    expect(probe.stderr).toContain(message);
    expect(gateway.run('nft list ruleset')).toBe('');
  });

  test('needs only those two capabilities, and is refused beside another probe', async () => {
    const { network, untilMarked, startProbe } = watchedNetwork(false);
    await startProbe(MARK_LAN, ['--bounding-set', '-all,+net_admin,+net_raw']).started();
    const second = startProbe([...MARK_LAN, '--metrics-listen', '127.0.0.1:0']);
    expect(await second.ended).toBe(1);
    expect(second.stderr).toContain('is another probe marking here?');
    await untilMarked(stopAfterwards(await startCall(network, 'IPv6')), AF41);
  });
});
