import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { CaptureReader, LinkType, Packet, PacketDecoder, streamSource } from '@flowsieve/packets';
import { pcap, type TimedFrame } from '@flowsieve/packets/testing';
import { describe, expect, it } from 'vitest';
import { classify, flowsieve, output, parseRows, ROOT, SAMPLE, scratchFolder } from './cli.ts';

const sample = readFileSync(join(ROOT, SAMPLE));

it('labels the sample by every kind of rule', () => {
  const labels = classify([SAMPLE]).map(({ service, application, basis }) => [service, application, basis].join(' '));
  expect(labels).toEqual(
    expect.arrayContaining([
      'video-streaming netflix server-name',
      'video-streaming youtube server-name',
      'game-download steam http-host',
      'device-control tuya dns',
      'network ntp protocol',
    ]),
  );
});

it('prints the table that the README shows', () => {
  const table = output(['classify', SAMPLE]);
  expect(readFileSync(join(ROOT, 'README.md'), 'utf8')).toContain(table);
});

it('reads gzip from standard input like the file', () => {
  expect(classify(['-'], gzipSync(sample))).toEqual(classify([SAMPLE]).map((row) => ({ ...row, capture: '-' })));
});

it('uses no rule with --model-only, and no name with --hide-names', () => {
  expect(classify([SAMPLE, '--model-only']).filter(({ basis }) => basis !== null && basis !== 'model')).toEqual([]);
  expect(classify([SAMPLE, '--hide-names']).filter((row) => row.server_name !== null)).toEqual([]);
});

it("gives the models' same answers after addresses, ports, TTLs and payload change", async () => {
  const decoder = new PacketDecoder();
  const decoded = new Packet();
  const frames: TimedFrame[] = [];
  await new CaptureReader().read(streamSource([sample]), (frame) => {
    if (!decoder.decode(frame, decoded)) return;
    const { ipStart, transportStart, payloadStart, capturedEnd, sourcePort, destinationPort } = decoded;
    const packet = Buffer.from(frame.bytes.subarray(ipStart, capturedEnd));
    const [ttl, lastBytes] = packet[0] >> 4 === 4 ? [8, [15, 19]] : [7, [23, 39]];
    for (const at of [ttl, ...lastBytes]) packet[at] ^= 0x55;
    if (sourcePort !== 0)
      packet.writeUInt32BE((sourcePort ^ 0x1f) * 0x10000 + (destinationPort ^ 0x1f), transportStart - ipStart);
    for (let at = payloadStart - ipStart; at < packet.length; at++) packet[at] ^= 0xa5;
    frames.push({ time: frame.time, frame: packet });
  });
  // With every answer accepted, the test compares labels and confidences, and not just unknowns.
  const manifest = readFileSync(join(ROOT, 'models/default/models.json'), 'utf8');
  const models = scratchFolder({
    'models.json': manifest.replace(/"threshold": [\d.]+/g, '"threshold": 0'),
    'weights.bin': readFileSync(join(ROOT, 'models/default/weights.bin')),
  });
  const answers = (capture: Buffer) =>
    classify(['-', '--model-only', '--models', models], capture)
      .filter(({ service }) => service !== null)
      .map(({ bytes, service, application, confidence }) => [bytes, service, application, confidence].join(' '))
      .sort();
  expect(answers(sample).length).toBeGreaterThan(20);
  expect(answers(pcap(frames, LinkType.raw))).toEqual(answers(sample));
});

it('takes its rules from --catalog', () => {
  const folder = scratchFolder({
    'ours.yaml': `version: 1
services:
  study: { class: general, dscp: AF31, needs: { delayMs: 1, jitterMs: 1, lossPercent: 1 } }
applications:
  study/wikipedia: { name: Wikipedia, domains: [wikipedia.org] }`,
  });
  const labelled = classify([SAMPLE, '--catalog', join(folder, 'ours.yaml')]).filter(
    ({ basis }) => basis === 'server-name',
  );
  expect(labelled).toMatchObject([{ service: 'study', application: 'wikipedia', dscp: 26 }]);
});

describe('bad input', () => {
  it('gives all whole packets of a cut-off file, and a warning', () => {
    const { status, stdout, stderr } = flowsieve(['classify', '-f', 'ndjson', '-'], sample.subarray(0, -1));
    const packets = (rows: { packets: number }[]) => rows.reduce((sum, row) => sum + row.packets, 0);
    expect([status, packets(parseRows(stdout))]).toEqual([0, packets(classify([SAMPLE])) - 1]);
    expect(stderr).toMatch(/^flowsieve: standard input: warning: cut off at byte \d+;.*\n$/);
  });

  it('gives the flows before the damage, and those of the other files', () => {
    const folder = scratchFolder({ 'damaged.pcap': Buffer.concat([sample, Buffer.alloc(64, 0xff)]) });
    const { status, stdout, stderr } = flowsieve(['classify', '-f', 'ndjson', join(folder, 'damaged.pcap'), SAMPLE]);
    expect([status, parseRows(stdout).length]).toEqual([1, 2 * classify([SAMPLE]).length]);
    expect(stderr).toMatch(/^flowsieve: .*damaged.pcap: damaged: .*\n$/);
  });

  it.each([
    [['missing.pcap'], 1, 'missing.pcap: no such file or directory'],
    [['LICENSE'], 1, 'LICENSE: not a capture'],
    [['examples'], 1, 'examples: illegal operation on a directory'],
    [['\x1b[2J.pcap'], 1, '\\x1b[2J.pcap: no such file'],
    [[SAMPLE, '--models', 'examples'], 1, 'examples/models.json: no such file'],
    [[SAMPLE, '--catalog', 'package.json'], 1, 'package.json: line 3: version'],
    [[SAMPLE, '--home', '10.1'], 2, '"10.1" is not an address'],
    [[SAMPLE, '--packets'], 2, '--packets needs --models'],
    [[SAMPLE, '--sflow-sampling=5'], 2, '--sflow-sampling does not apply to a run without --sflow'],
    [[SAMPLE, '--duration=5'], 2, '--duration does not apply to a run without --interface'],
    [[SAMPLE, '--threads=2', '--ipfix=127.0.0.1:9'], 2, '--threads does not apply to exports'],
    [[], 2, 'give either captures or --interface'],
    [[SAMPLE, '--interface', 'lo'], 2, 'give either captures or --interface'],
    [['--report', SAMPLE, SAMPLE], 2, 'ends in .html'],
    [[SAMPLE, '--report', 'missing/report.html'], 2, 'Its folder is missing'],
    [[SAMPLE, '--format', 'xml'], 2, 'table, ndjson, csv'],
  ])('%j gets one line', (args, code, message) => {
    const { status, stdout, stderr } = flowsieve(['classify', ...args]);
    expect([status, stdout, stderr.trimEnd().split('\n').length]).toEqual([code, '', 1]);
    expect(stderr).toContain(message);
  });

  it('refuses damaged weights', () => {
    const weights = readFileSync(join(ROOT, 'models/default/weights.bin'));
    weights[100] ^= 1;
    const models = scratchFolder({
      'models.json': readFileSync(join(ROOT, 'models/default/models.json')),
      'weights.bin': weights,
    });
    expect(flowsieve(['classify', SAMPLE, '--models', models]).stderr).toMatch(/weights.bin: damaged/);
  });
});

it.each([['--format', 'csv', '--model-only'], ['--format', 'ndjson', '--quality'], []])(
  'gives the same output on two threads as on one (%#)',
  (...options) => {
    const run = (threads: string) => output(['classify', ...options, '--threads', threads, SAMPLE, SAMPLE]);
    expect(run('2')).toBe(run('1'));
  },
);

it('ends on two threads when no capture can be read', () => {
  expect(flowsieve(['classify', '--threads', '2', 'package.json'])).toMatchObject({ status: 1, stdout: '' });
});
