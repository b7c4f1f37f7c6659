// What each way through the command costs, on a small input and a large one.
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { gzipSync } from 'node:zlib';
import { byteSize, textTable } from '@flowsieve/export';
import { CaptureReader, fileSource, LinkType } from '@flowsieve/packets';
import { pcap, pcapng, spaced, type TimedFrame } from '@flowsieve/packets/testing';
import { vxlan } from '@flowsieve/packets/testing-links';
import { buildManyHomes } from './many-homes.ts';
import { FLOWSIEVE, measure } from './programs.ts';
import { TRAFFIC_SHAPES } from './traffic-shapes.ts';

const SAMPLE = fileURLToPath(new URL('../examples/home.pcap', import.meta.url));
const LARGE = { packets: 400_000, flows: 20_000 };
/** Each home repeats this many of a traffic shape's flows. */
const HOME_SHARE = 1 / 20;
const ETHERNET_BYTES = 14;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { labelled: { type: 'string' }, only: { type: 'string', default: '' } },
});
const scratch = mkdtempSync(join(tmpdir(), 'flowsieve-bench-'));
const file = (name: string): string => join(scratch, name);
const collector = createSocket('udp4').bind(0, '127.0.0.1');
await once(collector, 'listening');
const rows: (string | number)[][] = [];
try {
  const large = file('large.pcap');
  const size = await buildManyHomes(positionals.length > 0 ? positionals : [SAMPLE], large, LARGE);
  console.log(`Large: ${size.packets} packets, ${size.flows} flows, ${byteSize(statSync(large).size)}. One core.\n`);
  timeCommands([SAMPLE, large]);
  await timeInputs([SAMPLE, large]);
  await timeTraffic();
  if (values.labelled !== undefined) time('evaluate', [undefined, ['evaluate', values.labelled]]);
  time(
    'discover',
    [SAMPLE, large].map((capture) => ['discover', capture]),
  );
  time('--help', [['--help']]);
  console.log(textTable([['PATH', 'SMALL, CPU S', 'LARGE, CPU S', 'PEAK MB', 'NDPI, CPU S'], ...rows], 'l'));
} finally {
  collector.close();
  rmSync(scratch, { recursive: true });
}

function isWanted(name: string): boolean {
  return new RegExp(values.only).test(name);
}

/** `runs` are the arguments for the small input and for the large one. */
function time(name: string, runs: (string[] | undefined)[], extra: { piped?: string[]; peer?: string } = {}): void {
  if (!isWanted(name)) return;
  const costs = runs.map((args, index) => {
    const command = args && [process.execPath, FLOWSIEVE, ...args];
    const piped = extra.piped ? ['sh', '-c', 'cat "$0" | "$@"', extra.piped[index]] : [];
    return command && measure([...piped, ...command], file('output'));
  });
  const peer = extra.peer && measure(['ndpiReader', '-q', '-i', extra.peer, '-C', file('peer.csv')], file('output'));
  const [small, large] = [0, 1].map((index) => costs.at(index)?.cpuSeconds.toFixed(2) ?? '');
  rows.push([name, small, large, costs.at(-1)?.peakMegabytes.toFixed(0) ?? '', peer ? peer.cpuSeconds.toFixed(2) : '']);
}

function toCsv(capture: string): string[] {
  return ['classify', '--format', 'csv', capture];
}

function timeCommands(captures: string[]): void {
  const address = `127.0.0.1:${collector.address().port}`;
  const options = {
    '--format table': [],
    '--format csv': ['--format', 'csv'],
    '--format ndjson': ['--format', 'ndjson'],
    '--model-only': ['--model-only'],
    '--quality': ['--quality', '--format', 'csv'],
    '--report': ['--report', file('report.html')],
    '--ipfix': ['--ipfix', address],
    '--netflow': ['--netflow', address],
    '--sflow': ['--sflow', address],
  };
  for (const [name, args] of Object.entries(options)) {
    time(
      name,
      captures.map((capture) => ['classify', ...args, capture]),
    );
  }
  time(
    'mark',
    captures.map((capture) => ['mark', capture, file('marked.pcap')]),
  );
}

async function timeInputs(captures: string[]): Promise<void> {
  time('standard input', [toCsv('-'), toCsv('-')], { piped: captures });
  const inVxlan = (frames: TimedFrame[]): TimedFrame[] =>
    frames.map(({ time, frame }) => ({ time, frame: vxlan(frame.subarray(ETHERNET_BYTES)) }));
  const forms: Record<string, (capture: string) => Promise<Buffer> | Buffer> = {
    gzip: (capture) => gzipSync(readFileSync(capture), { level: 1 }),
    pcapng: async (capture) => pcapng(await framesOf(capture), LinkType.ethernet),
    VXLAN: async (capture) => pcap(inVxlan(await framesOf(capture)), LinkType.ethernet),
  };
  for (const [name, convert] of Object.entries(forms).filter(([name]) => isWanted(name))) {
    for (const [index, capture] of captures.entries()) writeFileSync(file(`form-${index}`), await convert(capture));
    time(
      name,
      captures.map((_, index) => toCsv(file(`form-${index}`))),
    );
  }
}

async function timeTraffic(): Promise<void> {
  const [home, homes] = [file('home.pcap'), file('homes.pcap')];
  for (const [name, shape] of Object.entries(TRAFFIC_SHAPES).filter(([name]) => isWanted(name))) {
    const packets = Array.from({ length: shape.flows * HOME_SHARE }, (_, flow) => shape.packetsOf(flow));
    writeFileSync(home, pcap(spaced(packets.flat())));
    await buildManyHomes([home], homes, { packets: 0, flows: shape.flows });
    time(`${name}, ${shape.flows} flows`, [toCsv(home), toCsv(homes)], { peer: homes });
  }
}

async function framesOf(capture: string): Promise<TimedFrame[]> {
  const frames: TimedFrame[] = [];
  await new CaptureReader().read(await fileSource(capture), ({ time, bytes, start, end }) => {
    frames.push({ time, frame: Buffer.from(bytes.subarray(start, end)) });
  });
  return frames;
}
