import { equal } from 'node:assert/strict';
import { fileURLToPath } from 'node:url';
import { RuleSet } from '@flowsieve/catalog';
import { readCatalog } from '@flowsieve/catalog/file';
import { CaptureFlows } from '@flowsieve/flows';
import { clientHello, dnsResponse, pieces, tlsRecords } from '@flowsieve/inspect/testing';
import { streamSource } from '@flowsieve/packets';
import { bytes, Conversation, ip, pcap, TEST_EPOCH, u16, u32, udp, zeros } from '@flowsieve/packets/testing';
import { vxlan } from '@flowsieve/packets/testing-links';
import { toMessage } from '../../../libs/reports/src/report-codec.ts';
import { checkReport } from '../../../libs/reports/src/report-limits.ts';
import { joinParts, splitParts, type Target } from '../target.ts';

/** In microseconds. Each packet's first byte picks one. */
const STEPS = [10_000, 0, 20, 1e6, 59e6, 4000e6, -5000, -4000e6];
const [HOME, SERVER] = ['192.168.1.2', '203.0.113.1'];
const BATCH = { firstSequence: 0, rule: 0, sealedEnds: zeros(0), sendsPackets: true };
const reader = new CaptureFlows({
  rules: new RuleSet(await readCatalog(fileURLToPath(import.meta.resolve('@flowsieve/catalog/catalog.yaml')))),
  maxFlows: 4,
  schedule: { intervalSeconds: 60 },
  measureQuality: true,
  firstPackets: 2,
});

function sessions(): Buffer[][] {
  const web = new Conversation(HOME, 40_000, SERVER, 443);
  const call = new Conversation('fd00::2', 5000, '2001:db8::1', 3478);
  const hello = (): Buffer[] => pieces(tlsRecords(clientHello('netflix.com')), 50).map((piece) => web.up(piece));
  const datagram = udp(5000, 6000, zeros(24));
  return [
    [...web.handshake(1400), ...hello(), web.down('abc'), ...web.close()],
    [new Conversation(HOME, 5555, '192.168.1.1', 53).datagramDown(dnsResponse(['zoom.us'], SERVER)), web.up('x')],
    [1, 2, 3, 4].map((n) => call.datagramUp(bytes([0x80, 111], u16(n), u32(480 * n), u32(77), 'x'))),
    [call.datagramDown(bytes(u32(0x17_0018), u32(0x2112a442), zeros(12), u32(0x13_0010), [0x80, 111], zeros(14)))],
    [call.datagramDown(bytes(...[1, 2, 3].map(() => bytes([0x47], zeros(187)))))],
    [call.datagramUp(bytes(u32(0x10000), u32(0x2112a442), zeros(12))), vxlan(call.datagramDown('x')).subarray(14)],
    [
      ip(HOME, SERVER, 17, datagram.subarray(0, 16), { id: 9, fragment: 0x2000 }),
      ip(HOME, SERVER, 17, datagram.subarray(16), { id: 9, fragment: 2 }),
    ],
  ];
}

/** Whatever the packets, each is counted once, and the cluster accepts every report. */
export const flows: Target = {
  seeds: sessions().map((packets) => joinParts(packets.map((packet) => bytes([0], packet)))),
  async run(input) {
    let time = TEST_EPOCH;
    const frames = splitParts(input).map((part) => ({
      time: (time += STEPS[(part.at(0) ?? 0) % STEPS.length]),
      frame: part.subarray(1),
    }));
    let packets = 0;
    const { counters } = await reader.read(streamSource([pcap(frames)]), (reports) => {
      for (const report of reports) {
        checkReport(toMessage(report, BATCH));
        packets += report.packetsUp + report.packetsDown;
      }
    });
    equal(packets + counters.notIp + counters.duplicates, frames.length);
  },
};
