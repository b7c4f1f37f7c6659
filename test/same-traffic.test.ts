// The sample's traffic gives the same flows and labels, from rules and from models, however it was captured.
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { RuleSet } from '@flowsieve/catalog';
import { readCatalog } from '@flowsieve/catalog/file';
import { CaptureFlows, type FlowReport } from '@flowsieve/flows';
import { pieces } from '@flowsieve/inspect/testing';
import { Labeller, loadBackend, readModelSet } from '@flowsieve/models';
import { CaptureReader, fileSource, Packet, PacketDecoder, streamSource } from '@flowsieve/packets';
import { pcap, pcapng, type TimedFrame } from '@flowsieve/packets/testing';
import { LINKS, TUNNELS } from '@flowsieve/packets/testing-links';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { ROOT, SAMPLE } from './cli.ts';

const catalog = await readCatalog(join(ROOT, 'libs/catalog/catalog.yaml'));
const labeller = new Labeller(await loadBackend('wasm'), await readModelSet(join(ROOT, 'models/default')), catalog);
const withRules = new CaptureFlows({ maxFlows: 1000, rules: new RuleSet(catalog) });
const modelsOnly = new CaptureFlows({ maxFlows: 1000, hideNames: true });

const packets: TimedFrame[] = [];
const [decoder, packet] = [new PacketDecoder(), new Packet()];
await new CaptureReader().read(await fileSource(join(ROOT, SAMPLE)), (frame) => {
  if (!decoder.decode(frame, packet)) return;
  const captured = frame.bytes.subarray(packet.ipStart, packet.capturedEnd);
  packets.push({ time: frame.time, frame: Buffer.concat([captured], packet.ipLength) });
});

async function labels(reader: CaptureFlows, chunks: Buffer[]) {
  const reports: FlowReport[] = [];
  await reader.read(streamSource(chunks), (batch) => void reports.push(...batch));
  return labeller
    .label(reports)
    .map(({ report, service, ...label }) =>
      JSON.stringify([{ ...report, subscriber: null, rule: null }, service?.id, label]),
    )
    .sort();
}

const carrier = fc.constantFrom(...LINKS, ...TUNNELS);
const tunnel = fc.constantFrom(...TUNNELS);
const ETHERNET_BYTES = 14;

it('in any file format, link type, tunnel and chunking, and with every frame twice', async () => {
  const expected = await labels(withRules, [pcap(packets)]);
  expect(new Set(expected.flatMap((flow) => /"basis":"[^"]+"/.exec(flow) ?? [])).size).toBeGreaterThan(3);
  const form = fc.record({
    carrier,
    innerTunnel: fc.option(tunnel, { freq: 2 }),
    write: fc.constantFrom(pcap, pcapng),
    isGzipped: fc.boolean(),
    copies: fc.constantFrom(1, 2),
    chunkBytes: fc.integer({ min: 500, max: 200_000 }),
  });
  await fc.assert(
    fc.asyncProperty(form, async ({ carrier, innerTunnel, write, isGzipped, copies, chunkBytes }) => {
      const frames = packets.flatMap(({ time, frame }) => {
        const inner = innerTunnel?.wrap(frame).subarray(ETHERNET_BYTES) ?? frame;
        return Array<TimedFrame>(copies).fill({ time, frame: carrier.wrap(inner) });
      });
      const file = write(frames, carrier.linkType);
      const chunks = pieces(isGzipped ? gzipSync(file, { level: 1 }) : file, chunkBytes);
      expect(await labels(withRules, chunks)).toEqual(expected);
    }),
    { numRuns: 8 },
  );
});

it('at any snap length that keeps the headers', async () => {
  const expected = await labels(modelsOnly, [pcap(packets)]);
  expect(expected.filter((flow) => flow.includes('"basis":"model"')).length).toBeGreaterThan(0);
  await fc.assert(
    fc.asyncProperty(carrier, fc.integer({ min: 72, max: 200 }), async ({ linkType, wrap }, ipBytes) => {
      const frames = packets.map(({ time, frame }) => ({ time, frame: wrap(frame) }));
      const snapLength = frames[0].frame.indexOf(packets[0].frame) + ipBytes;
      expect(await labels(modelsOnly, [pcap(frames, linkType, snapLength)])).toEqual(expected);
    }),
    { numRuns: 8 },
  );
});
