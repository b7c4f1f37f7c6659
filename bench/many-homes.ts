// Builds the capture that a mirror port would give if many homes each replayed one of the given captures.
import { createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { CaptureFlows } from '@flowsieve/flows';
import {
  addressAt,
  CaptureReader,
  DESTINATION,
  fileSource,
  formatAddress,
  isIpv4,
  LinkType,
  MICROSECONDS_PER_SECOND,
  Packet,
  PacketDecoder,
  pcapFileHeader,
  pcapRecord,
  SOURCE,
} from '@flowsieve/packets';
import { Random } from '@flowsieve/training';

export interface CaptureSize {
  homes: number;
  packets: number;
  flows: number;
}

interface TemplatePacket {
  gap: number;
  /** The IP packet behind a fresh Ethernet header. A cut one is padded, or nDPI would skip it. */
  frame: Buffer;
  /** For the source and the destination: which of the home's devices it is, or -1 for a server. */
  devices: number[];
}

interface Template {
  packets: TemplatePacket[];
  flows: number;
}

const ETHERNET_BYTES = 14;
const START = Date.UTC(2027, 0, 1) * 1000;
/** Homes start at random times within this, so that thousands of flows are open at once. */
const START_SPREAD = 300 * MICROSECONDS_PER_SECOND;
/** Some captures join recordings made years apart. */
const MAX_GAP = 5 * MICROSECONDS_PER_SECOND;
const RECORDS_PER_WRITE = 4096;

export async function buildManyHomes(
  captures: string[],
  output: string,
  least: Omit<CaptureSize, 'homes'>,
): Promise<CaptureSize> {
  const templates = await readTemplates(captures);
  if (templates.length === 0) throw new Error('the captures hold no IP packets');
  const homes: Template[] = [];
  const size = { homes: 0, packets: 0, flows: 0 };
  while (size.packets < least.packets || size.flows < least.flows) {
    const template = templates[size.homes++ % templates.length];
    homes.push(template);
    size.packets += template.packets.length;
    size.flows += template.flows;
  }
  await pipeline(records(homes, size.packets), createWriteStream(output));
  return size;
}

async function readTemplates(captures: string[]): Promise<Template[]> {
  const tracker = new CaptureFlows({});
  const reader = new CaptureReader();
  const decoder = new PacketDecoder();
  const decoded = new Packet();
  const templates: Template[] = [];
  for (const capture of captures) {
    const clients = new Set<string>();
    const { counters } = await tracker.read(await fileSource(capture), (reports) => {
      for (const { client } of reports) clients.add(formatAddress(client));
    });
    const devices = [...clients];
    const packets: TemplatePacket[] = [];
    let previous = Infinity;
    await reader.read(await fileSource(capture), (frame) => {
      if (!decoder.decode(frame, decoded)) return;
      const { addresses, ipStart, capturedEnd, ipLength } = decoded;
      const ethernet = Buffer.from(`020000000001020000000002${isIpv4(addresses, SOURCE) ? '0800' : '86dd'}`, 'hex');
      packets.push({
        gap: Math.min(MAX_GAP, Math.max(0, frame.time - previous)),
        frame: Buffer.concat([ethernet, frame.bytes.subarray(ipStart, capturedEnd)], ETHERNET_BYTES + ipLength),
        devices: [SOURCE, DESTINATION].map((at) => devices.indexOf(formatAddress(addressAt(addresses, at)))),
      });
      previous = frame.time;
    });
    if (packets.length > 0) templates.push({ packets, flows: counters.flows });
  }
  return templates;
}

function* records(homes: Template[], packetCount: number): Generator<Buffer> {
  const random = new Random(1);
  const times = new Float64Array(packetCount);
  const homeOf = new Uint32Array(packetCount);
  let count = 0;
  for (const [home, { packets }] of homes.entries()) {
    // Each home has its own pace, and each gap its own jitter.
    const pace = random.between(0.7, 1.4);
    let time = START + random.between(0, START_SPREAD);
    for (const { gap } of packets) {
      times[count] = time += gap * pace * random.between(0.9, 1.1);
      homeOf[count++] = home;
    }
  }
  const order = Uint32Array.from(times.keys()).sort((a, b) => times[a] - times[b] || a - b);
  const sent = new Uint32Array(homes.length);
  yield pcapFileHeader(LinkType.ethernet);
  for (let first = 0; first < packetCount; first += RECORDS_PER_WRITE) {
    const batch = Array.from(order.subarray(first, first + RECORDS_PER_WRITE), (index) => {
      const home = homeOf[index];
      const packet = homes[home].packets[sent[home]++];
      return pcapRecord(Math.round(times[index]), inHome(packet, home));
    });
    yield Buffer.concat(batch);
  }
}

/** Gives the home's devices addresses of their own. Servers keep theirs. */
function inHome({ frame, devices }: TemplatePacket, home: number): Buffer {
  const ip = frame.subarray(ETHERNET_BYTES);
  const isVersion4 = ip[0] >> 4 === 4;
  for (const [end, device] of devices.entries()) {
    if (device < 0) continue;
    if (isVersion4) ip.set([10, home >> 8, home, 1 + (device % 254)], 12 + 4 * end);
    else ip.set([0x20, 0x01, 0x0d, 0xb8, 0, 0, home >> 8, home, 0, 0, 0, 0, 0, 0, device >> 8, device], 8 + 16 * end);
  }
  if (isVersion4) {
    let sum = -ip.readUInt16BE(10);
    for (let at = 0; at < Math.min((ip[0] & 0x0f) * 4, ip.length - 1); at += 2) sum += ip.readUInt16BE(at);
    ip.writeUInt16BE(0xffff - (sum % 0xffff || 0xffff), 10);
  }
  return frame;
}
