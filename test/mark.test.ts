import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { clientHello, tlsRecords } from '@flowsieve/inspect/testing';
import { IpProtocol, LinkType } from '@flowsieve/packets';
import { bytes, Conversation, ethernet, ip, pcap, pcapng, spaced, udp, zeros } from '@flowsieve/packets/testing';
import { describe, expect, test } from 'vitest';
import { classify, FLOWSIEVE, flowsieve, output, ROOT, SAMPLE, scratchFolder } from './cli.ts';

const AF41 = 34;
const ZOOM = tlsRecords(clientHello('zoom.us'));
const sample = readFileSync(join(ROOT, SAMPLE));

/** The frames of a little-endian pcap file, as views. */
function framesOf(file: Buffer): Buffer[] {
  const frames: Buffer[] = [];
  for (let at = 24; at < file.length; at += 16 + file.readUInt32LE(at + 8)) {
    frames.push(file.subarray(at + 16, at + 16 + file.readUInt32LE(at + 8)));
  }
  return frames;
}

function mark(input: Buffer, name = 'out') {
  const folder = scratchFolder({ in: input });
  const { status, stderr } = flowsieve(['mark', join(folder, 'in'), join(folder, name)]);
  expect(status, stderr).toBe(0);
  return { marked: readFileSync(join(folder, name)), stderr };
}

const dscpOf = (header: Buffer) => (header[0] >> 4 === 4 ? header[1] >> 2 : (header.readUInt16BE() >> 6) & 0x3f);
const markedDscps = (packets: Buffer[]) => framesOf(mark(pcap(spaced(packets))).marked).map(dscpOf);

function call(client: string, server: string) {
  const connection = new Conversation(client, 50_000, server, 443);
  return { connection, packets: [...connection.handshake(), connection.up(ZOOM), connection.down(zeros(300))] };
}

describe('the copy', () => {
  test('gives each packet the DSCP that classify gives its flow, and differs in nothing else', () => {
    const { marked } = mark(sample);
    const expected = new Map<number | null, number>();
    for (const { dscp, packets } of classify([SAMPLE]) as unknown as { dscp: number | null; packets: number }[]) {
      expected.set(dscp, (expected.get(dscp) ?? 0) + packets);
    }
    const isIp = (frame: Buffer) => [0x0800, 0x86dd].includes(frame.readUInt16BE(12));
    const dscps = framesOf(marked).flatMap((frame) => (isIp(frame) ? [dscpOf(frame.subarray(14))] : []));
    const classes = [...expected].filter(([dscp]) => dscp);
    expect(classes.length).toBeGreaterThan(1);
    for (const [dscp, packets] of classes) expect(dscps.filter((found) => found === dscp)).toHaveLength(packets);

    const original = Buffer.from(sample);
    for (const frame of [...framesOf(marked), ...framesOf(original)].filter(isIp)) {
      if (frame[14] >> 4 === 4) frame.fill(0, 24, 26).writeUInt8(frame[15] & 3, 15);
      else frame.writeUInt16BE(frame.readUInt16BE(14) & 0xf03f, 14);
    }
    expect(marked.equals(original)).toBe(true);
  });

  test("leaves an unknown flow its DSCP, and marks a mirror port's copies and IPv6", () => {
    const unknown = ip('192.168.1.9', '198.51.100.1', 253, zeros(30)).fill(46 << 2, 1, 2);
    const twice = call('fd00::2', '2001:db8::1').packets.flatMap((packet) => [packet, packet]);
    const frames = [unknown, ...twice].map((frame) => ({ time: 1e15, frame }));
    expect(framesOf(mark(pcap(frames)).marked).map(dscpOf)).toEqual([46, ...twice.map(() => AF41)]);
  });

  test('marks a fragment that has overtaken its first, however long the journal grows meanwhile', () => {
    const { connection, packets } = call('192.168.1.2', '198.51.100.1');
    const segment = connection.up(zeros(1980)).subarray(20);
    const part = (payload: Buffer, fragment: number) => ip('192.168.1.2', '198.51.100.1', 6, payload, { fragment });
    for (const count of [1, 70_000]) {
      const others = Array<Buffer>(count).fill(ip('192.168.1.9', '198.51.100.1', 253, zeros(4)));
      const [head, tail] = [part(segment.subarray(0, 1200), 0x2000), part(segment.subarray(1200), 150)];
      const frames = [others[0], ...packets, tail, ...others, head].map((frame) => ({ time: 1e15, frame }));
      const dscps = framesOf(mark(pcap(frames)).marked).map(dscpOf);
      expect(dscps).toEqual([0, ...packets.map(() => AF41), AF41, ...others.map(() => 0), AF41]);
    }
  });

  test("takes a download with a call's name out of the class", () => {
    const { connection, packets } = call('192.168.1.2', '198.51.100.1');
    const dscps = markedDscps([...packets, ...Array.from({ length: 3000 }, () => connection.down(zeros(1448)))]);
    expect(new Set(dscps.slice(0, 1000))).toEqual(new Set([AF41]));
    expect(new Set(dscps.slice(1500))).toEqual(new Set([0]));
  });

  test('takes an unknown transfer out of the class that its sender chose, once it is bulk', () => {
    const packet = (index: number) =>
      ip('198.51.100.1', '192.168.1.9', 253, Buffer.alloc(60_000, `${index},`)).fill(46 << 2, 1, 2);
    const frames = Array.from({ length: 800 }, (_, index) => ({ time: 1e15 + index, frame: packet(index) }));
    const dscps = framesOf(mark(pcap(frames)).marked).map(dscpOf);
    expect([new Set(dscps.slice(0, 700)), dscps.at(-1)]).toEqual([new Set([46]), 0]);
  });

  test("marks inside a tunnel, unless that would spoil the tunnel's checksum", () => {
    const tunnelled = (client: string, server: string, checksum: number) =>
      call(client, server).packets.map((packet) => {
        const datagram = udp(4789, 4789, bytes([8, 0, 0, 0, 0, 0, 1, 0], ethernet(packet))).fill(checksum, 6, 8);
        return ip('10.0.0.1', '10.0.0.2', IpProtocol.udp, datagram);
      });
    const packets = [
      ...tunnelled('192.168.1.2', '198.51.100.1', 1),
      ...tunnelled('fd00::2', '2001:db8::1', 0),
      ...tunnelled('fd00::3', '2001:db8::1', 1),
    ];
    const { marked, stderr } = mark(pcap(spaced(packets), LinkType.raw));
    const inner = framesOf(marked).map((frame) => dscpOf(frame.subarray(50)));
    expect(inner).toEqual([...Array<number>(10).fill(AF41), ...Array<number>(5).fill(0)]);
    expect(stderr).toContain('5 IPv6 packets are not marked');
  });

  test('stays pcapng', () => {
    const { packets } = call('192.168.1.2', '198.51.100.1');
    const expected = framesOf(mark(pcap(spaced(packets))).marked);
    expect(mark(pcapng(spaced(packets))).marked.equals(pcapng(spaced(expected)))).toBe(true);
  });

  test('is the same through gzip and pipes', () => {
    const { marked } = mark(sample);
    expect(gunzipSync(mark(gzipSync(sample), 'out.gz').marked).equals(marked)).toBe(true);
    const options = { input: gzipSync(sample), maxBuffer: 1 << 24, stdio: 'pipe' as const };
    expect(execFileSync(process.execPath, [FLOWSIEVE, 'mark', '-', '-'], options).equals(marked)).toBe(true);
  });

  test('keeps a cut-off end, with a warning', () => {
    const { marked, stderr } = mark(sample.subarray(0, 500_001));
    expect(marked).toHaveLength(500_001);
    expect(stderr).toContain('cut off at byte');
  });
});

describe('files', () => {
  test('the input is never the output, under any name', () => {
    const input = join(scratchFolder({ in: sample }), 'in');
    symlinkSync(input, `${input}.link`);
    for (const target of [input, `${input}.link`]) {
      const { status, stderr } = flowsieve(['mark', input, target]);
      expect([status, stderr]).toEqual([2, expect.stringContaining('is the input too')]);
    }
    expect(readFileSync(input).equals(sample)).toBe(true);
  });

  test('a damaged input leaves an earlier output as it was, and nothing else', () => {
    const folder = scratchFolder({ in: bytes(sample, Buffer.alloc(100, 0xff)), out: 'earlier' });
    const { status, stderr } = flowsieve(['mark', join(folder, 'in'), join(folder, 'out')]);
    expect([status, stderr]).toEqual([1, expect.stringMatching(/in: damaged/)]);
    expect(readdirSync(folder)).toEqual(['in', 'out']);
    expect(readFileSync(join(folder, 'out'), 'utf8')).toBe('earlier');
  });

  test('a write that fails half way leaves nothing', () => {
    const folder = scratchFolder();
    const command = [process.execPath, FLOWSIEVE, 'mark', join(ROOT, SAMPLE), join(folder, 'out')];
    const limited = () => execFileSync('sh', ['-c', 'ulimit -f 500; exec "$@"', 'sh', ...command], { stdio: 'pipe' });
    expect(limited).toThrow('out: file too large');
    expect(readdirSync(folder)).toEqual([]);
  });

  test('a private capture has a private copy', () => {
    const folder = scratchFolder({ in: sample });
    execFileSync('chmod', ['600', join(folder, 'in')]);
    output(['mark', join(folder, 'in'), join(folder, 'out')]);
    expect(statSync(join(folder, 'out')).mode & 0o777).toBe(0o600);
  });
});
