import { execFileSync } from 'node:child_process';
import { CaptureFlows, type FlowReport } from '@flowsieve/flows';
import { CaptureReader, fileSource, Packet, PacketDecoder } from '@flowsieve/packets';
import { expect, it } from 'vitest';
import { capturesIn, corpus } from './corpus.ts';

const FIELDS = [
  'frame.protocols',
  'ip.len',
  'ipv6.plen',
  'tls.handshake.extensions_server_name',
  'http.host',
  'quic.version',
  ...['tcp', 'udp'].flatMap((protocol) => [`${protocol}.srcport`, `${protocol}.dstport`]),
];
const QUIC_VERSIONS = /^(0x00000001|0x6b3343cf)/;
const reader = new CaptureFlows({});

function dissect(path: string) {
  const options = [
    '-n',
    '-o',
    'tcp.reassemble_out_of_order:TRUE',
    '-T',
    'fields',
    ...FIELDS.flatMap((field) => ['-e', field]),
  ];
  const lines = execFileSync('tshark', ['-r', path, ...options], {
    encoding: 'utf8',
    stdio: 'pipe',
    maxBuffer: 1 << 28,
  });
  return lines
    .split('\n')
    .filter(Boolean)
    .map((line) => {
      const [protocols, ipv4Lengths, ipv6Lengths, serverName, host, quicVersion, ...ports] = line.split('\t');
      // We count the innermost packet of a tunnel, but not the one that an ICMP error quotes.
      const layers = protocols
        .replace(/:icmp.*/, '')
        .split(':')
        .filter((layer) => layer === 'ip' || layer === 'ipv6');
      const depth = layers.filter((layer) => layer === layers.at(-1)).length - 1;
      const bytes =
        layers.at(-1) === 'ip' ? Number(ipv4Lengths.split(',')[depth]) : 40 + Number(ipv6Lengths.split(',')[depth]);
      const isNamed = protocols.includes(':quic') ? QUIC_VERSIONS.test(quicVersion) : /:tcp:(tls|http)/.test(protocols);
      const name = isNamed && !protocols.includes(':icmp') ? (serverName || host).split(',')[0] : '';
      const ends = (protocols.includes(':quic') ? ports.slice(2) : ports.slice(0, 2)).map((port) =>
        port.split(',').at(-1),
      );
      return {
        isIp: layers.length > 0,
        bytes,
        ports: ends.join(' '),
        name: name.toLowerCase().replace(/\.?(:\d+)?$/, ''),
      };
    });
}

/** Packets that equal an earlier one in the transport header and as much payload as the shortest snap length keeps. */
async function countRepeats(path: string) {
  const decoder = new PacketDecoder();
  const decoded = new Packet();
  const seen: string[] = [];
  await new CaptureReader().read(await fileSource(path), (frame) => {
    if (!decoder.decode(frame, decoded)) return;
    const { transportStart, payloadStart, capturedEnd } = decoded;
    seen.push(frame.bytes.toString('hex', transportStart, Math.min(capturedEnd, payloadStart + 48)));
  });
  return seen.length - new Set(seen).size;
}

it.each(['formats', 'full', 'paper'].flatMap(capturesIn))('%s agrees with tshark', async (capture) => {
  const flows: FlowReport[] = [];
  const { counters } = await reader.read(await fileSource(corpus(capture)), (reports) => void flows.push(...reports));
  const frames = dissect(corpus(capture));
  const packets = frames.filter(({ isIp }) => isIp);
  const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

  expect(sum(flows.map((flow) => flow.packetsUp + flow.packetsDown)) + counters.duplicates).toBe(packets.length);
  expect(sum(flows.map((flow) => flow.bytesUp + flow.bytesDown)) + counters.duplicateBytes).toBe(
    sum(packets.map(({ bytes }) => bytes)),
  );
  expect(counters.duplicates).toBeLessThanOrEqual(await countRepeats(corpus(capture)));
  const found = new Set(flows.map((flow) => `${flow.clientPort} ${flow.serverPort} ${String(flow.serverName)}`));
  const named = frames.filter(({ name }) => /^[^[]*[a-z]/.test(name)).map(({ ports, name }) => `${ports} ${name}`);
  expect([...new Set(named)].filter((flow) => !found.has(flow))).toEqual([]);
});
