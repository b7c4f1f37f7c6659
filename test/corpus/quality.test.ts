import { execFileSync } from 'node:child_process';
import { CaptureReader, fileSource, Packet, PacketDecoder } from '@flowsieve/packets';
import { bytes, ip, pcap, type TimedFrame, udp, zeros } from '@flowsieve/packets/testing';
import { DOWN, lostPackets, qualityFigures, QualityMeter, UP } from '@flowsieve/quality';
import { beforeAll, describe, expect, it } from 'vitest';
import { capturesIn, corpus } from './corpus.ts';

const TOLERANCE = 0.05;
const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);
const mean = (values: number[]) => sum(values) / values.length;
const error = (ours: number | null, theirs: number) => Math.abs((ours ?? 0) / theirs - 1);

function tshark(args: string[], input?: Buffer) {
  const command = input ? ['sh', '-c', 'cat | tshark -n -r - "$@"', 'sh'] : ['tshark', '-n'];
  return execFileSync(command[0], [...command.slice(1), ...args], {
    encoding: 'utf8',
    stdio: 'pipe',
    maxBuffer: 1 << 28,
    input,
  });
}

async function eachPacket(capture: string, take: (packet: Packet, frameIndex: number) => void) {
  const decoder = new PacketDecoder();
  const packet = new Packet();
  let index = 0;
  await new CaptureReader().read(await fileSource(corpus(capture)), (frame) => {
    if (decoder.decode(frame, packet)) take(packet, index);
    index++;
  });
}

const FIELDS = [
  'tcp.stream',
  'tcp.len',
  'tcp.analysis.ack_rtt',
  'tcp.analysis.retransmission',
  'tcp.analysis.out_of_order',
  'tcp.analysis.lost_segment',
  'udp.stream',
  'stun.reqduplicate',
  'stun.time',
  'icmp.type',
  'icmpv6.type',
  'tcp.flags.reset',
];

/** Both tools see the same packets in the same flows. The end with the higher port stands for the home. */
async function measureBoth(capture: string) {
  const lines = tshark([
    '-r',
    corpus(capture),
    '-T',
    'fields',
    '-E',
    'occurrence=l',
    ...FIELDS.flatMap((field) => ['-e', field]),
  ]).split('\n');
  const meter = new QualityMeter(4096);
  const flows = new Map<
    string,
    { slot: number; rtt: number[][]; resent: number; isUnambiguous: boolean; timesReset: boolean }
  >();
  await eachPacket(capture, (packet, index) => {
    const [tcpStream, length, ackRtt, resent, reordered, hole, udpStream, stunRepeat, stunRtt, icmp, icmpv6, reset] =
      lines[index].split('\t');
    if (icmp || icmpv6 || !(tcpStream || udpStream)) return;
    const key = tcpStream ? `tcp ${tcpStream}` : `udp ${udpStream}`;
    const flow = flows.get(key) ?? {
      timesReset: false,
      slot: flows.size,
      rtt: [[], []],
      resent: 0,
      isUnambiguous: true,
    };
    if (!flows.has(key)) meter.open(flow.slot);
    flows.set(key, flow);
    const fromHome = packet.sourcePort > packet.destinationPort;
    meter.add(flow.slot, fromHome, packet);
    if (ackRtt || stunRtt) flow.rtt[fromHome ? DOWN : UP].push(1000 * Number(ackRtt || stunRtt));
    if (ackRtt && ['1', 'True'].includes(reset)) flow.timesReset = true;
    if (resent && Number(length) > 0) flow.resent++;
    if (resent || reordered || hole || stunRepeat) flow.isUnambiguous = false;
  });
  return [...flows].map(([key, flow]) => ({ key, ...flow, quality: meter.take(flow.slot) ?? [] }));
}

describe('the untouched captures', () => {
  const flows: Awaited<ReturnType<typeof measureBoth>> = [];
  beforeAll(async () => {
    for (const capture of capturesIn('full')) flows.push(...(await measureBoth(capture)));
  }, 120_000);

  /** One for each side of each flow that tshark has a round trip for. */
  function roundTrips(protocol: string, among = flows) {
    // tshark also times answers to packets that were sent twice, which Karn's rule forbids.
    const unambiguous = among.filter((flow) => flow.key.startsWith(protocol) && flow.isUnambiguous);
    return unambiguous.flatMap(({ quality, rtt }) => {
      const { networkRttMs, homeRttMs } = qualityFigures(quality);
      const sides = [
        { ours: networkRttMs, samples: rtt[UP] },
        { ours: homeRttMs, samples: rtt[DOWN] },
      ];
      return sides.filter(({ samples }) => samples.length > 0).map(({ ours, samples }) => error(ours, mean(samples)));
    });
  }

  it('have the round-trip times of TCP that tshark finds', () => {
    const errors = roundTrips('tcp');
    const agreeing = errors.filter((value) => value <= TOLERANCE).length;
    console.info(`TCP round trips: ${agreeing} of ${errors.length} agree`);
    expect(errors.length).toBeGreaterThan(800);
    // tshark also takes a reset for an answer, though the application may have sent it seconds later.
    expect(agreeing / errors.length).toBeGreaterThan(0.98);
    const withoutResets = roundTrips(
      'tcp',
      flows.filter(({ timesReset }) => !timesReset),
    );
    expect(Math.max(...withoutResets)).toBeLessThan(TOLERANCE);
  });

  it('have the round-trip times of STUN that tshark finds', () => {
    const errors = roundTrips('udp');
    console.info(`STUN round trips: ${errors.length}, worst error ${Math.max(...errors)}`);
    expect(errors.length).toBeGreaterThan(15);
    expect(Math.max(...errors)).toBeLessThan(TOLERANCE);
  });

  it('have the retransmissions that tshark finds', () => {
    const tcp = flows.filter(({ key }) => key.startsWith('tcp'));
    const ours = sum(tcp.map(({ quality }) => lostPackets(quality, UP) + lostPackets(quality, DOWN)));
    const theirs = sum(tcp.map(({ resent }) => resent));
    console.info(`retransmissions: ${ours}, tshark ${theirs}`);
    expect(error(ours, theirs)).toBeLessThan(TOLERANCE);
  });
});

/** The clock rates are those of the codecs. We infer them, and tshark is told by a made-up SIP offer. */
const RTP_STREAMS = [
  ['train/home-10/discord-01.pcap', 0x4dc17, 90_000],
  ['train/home-10/discord-01.pcap', 0x4dc12, 90_000],
  ['train/home-10/discord-02.pcap', 0x44b05, 90_000],
  ['train/home-10/discord-03.pcap', 0x55bbf, 90_000],
  ['train/home-12/discord-03.pcap', 0x5c314, 48_000],
  ['train/home-12/discord-03.pcap', 0x5c30f, 48_000],
  ['train/home-12/discord-05.pcap', 0x798ee, 48_000],
  ['train/home-06/microsoft-teams-11.pcap', 0x6d55, 48_000],
  ['train/home-06/microsoft-teams-11.pcap', 0xad8e, 48_000],
  ['train/home-06/microsoft-teams-12.pcap', 0xad8e, 48_000],
  ['train/home-08/skype-11.pcap', 0xacbe, 48_000],
  ['train/home-16/messenger-02.pcap', 0x4d8f6782, 48_000],
  ['full/whatsapp_login_call.pcap', 0x4c289e6d, 16_000],
] as const;

function sipOffer(payloadType: number, clockRate: number) {
  const body = [
    'v=0',
    'o=- 1 1 IN IP4 192.0.2.2',
    's=-',
    'c=IN IP4 192.0.2.2',
    't=0 0',
    `m=audio 6000 RTP/AVP ${payloadType}`,
    `a=rtpmap:${payloadType} codec/${clockRate}`,
    '',
  ].join('\r\n');
  const head = [
    'INVITE sip:a@example.com SIP/2.0',
    'Call-ID: 1',
    'CSeq: 1 INVITE',
    'Content-Type: application/sdp',
    `Content-Length: ${body.length}`,
  ];
  return ip('192.0.2.2', '192.0.2.1', 17, udp(5060, 5060, [...head, '', body].join('\r\n')));
}

it.each(RTP_STREAMS)('the RTP stream in %s from source %i', async (capture, source, clockRate) => {
  const meter = new QualityMeter(1);
  meter.open(0);
  const frames: TimedFrame[] = [];
  await eachPacket(capture, (packet) => {
    const payload = packet.bytes.subarray(packet.payloadStart, packet.capturedEnd);
    if (
      payload.length < 12 ||
      payload[0] >> 6 !== 2 ||
      payload.readUInt32BE(8) !== source ||
      (payload[1] >= 192 && payload[1] < 224)
    )
      return;
    meter.add(0, false, packet);
    if (frames.length === 0) frames.push({ time: packet.time, frame: sipOffer(payload[1] & 0x7f, clockRate) });
    // The rest is encrypted, so tshark must not look for padding or extensions in it.
    const header = bytes([0x80, payload[1] & 0x7f], payload.subarray(2, 12), zeros(20));
    frames.push({ time: packet.time, frame: ip('192.0.2.1', '192.0.2.2', 17, udp(6000, 6000, header)) });
  });
  const table = tshark(['-q', '-z', 'rtp,streams'], pcap(frames));
  const quality = meter.take(0) ?? [];
  const figures = / codec +(\d+) +(\d+) \(\S+\) +(?:\S+ +){4}(\S+)/.exec(table) ?? [];
  const [packets, lost, jitterMs] = figures.slice(1).map(Number);
  const ours = qualityFigures(quality);
  console.info(`jitter: ${ours.jitterDownMs} ms, tshark ${jitterMs} ms`);
  expect(ours.lossDownPercent).toBeCloseTo((100 * lost) / (packets + lost));
  expect(error(ours.jitterDownMs, jitterMs)).toBeLessThan(TOLERANCE);
});

it.each([
  ['full/youtube_quic.pcap', 443],
  ['full/youtubeupload.pcap', 443],
])('%s has the throughput that tshark finds', async (capture, port) => {
  const fields = ['udp.stream', 'udp.srcport', 'frame.time_relative', 'ip.len'].flatMap((field) => ['-e', field]);
  const rows = tshark(['-r', corpus(capture), '-T', 'fields', ...fields])
    .split('\n')
    .map((line) => line.split('\t'));
  const meter = new QualityMeter(1);
  meter.open(0);
  const fromServer = rows.filter(([stream, source]) => stream === '0' && Number(source) === port);
  const times = fromServer.map(([, , time]) => Number(time));
  const busy = times.flatMap((time, index) => (time - times[index - 1] <= 0.5 ? [index] : []));
  const kbps =
    (8 * sum(busy.map((index) => Number(fromServer[index][3])))) /
    (1000 * sum(busy.map((index) => times[index] - times[index - 1])));
  await eachPacket(capture, (packet, index) => {
    if (rows[index][0] === '0') meter.add(0, packet.sourcePort !== port, packet);
  });
  expect(error(qualityFigures(meter.take(0) ?? []).throughputDownKbps, kbps)).toBeLessThan(TOLERANCE);
});
