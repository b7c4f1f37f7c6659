import { generateKeyPairSync, randomBytes } from 'node:crypto';
import type { Message } from '@flowsieve/bus';
import type { Service } from '@flowsieve/catalog';
import { type FlowReport, packPacket, WINDOW_PACKETS } from '@flowsieve/flows';
import { Origin, Report, ReportBatch } from '@flowsieve/proto/reports';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { withoutMatrices } from './encoded-reports.ts';
import { readLabelled, writeLabelled } from './labelled-batch.ts';
import { Refusal } from './refusal.ts';
import { readReports, ReportWriter } from './report-batch.ts';
import { NO_ADDRESS } from './report-codec.ts';
import { Unsealer } from './sealing.ts';
import { MAX_MESSAGE_BYTES, signAsProbe, verifyProbe } from './signing.ts';
import { LABELLED_TOPIC, REPORTS_TOPIC } from './topics.ts';

const addressKeys = () => generateKeyPairSync('ec', { namedCurve: 'P-256' });
const operator = addressKeys();
const [ours, theirs] = [generateKeyPairSync('ed25519'), generateKeyPairSync('ed25519')];
const PROBE = { id: 'ours', key: ours.privateKey };
const PROBES = new Map([
  ['ours', { scope: 'north', publicKey: ours.publicKey }],
  ['theirs', { scope: 'south', publicKey: theirs.publicKey }],
]);
const CLUSTER_KEY = randomBytes(32);
const STATE = { boot: 'b', catalogRevision: 1, modelVersion: 2, droppedPackets: 3, droppedReports: 4, droppedBytes: 5 };
const CALLS: Service = {
  id: 'calls',
  class: 'entertainment',
  dscp: 34,
  sensitive: false,
  needs: { delayMs: 150, jitterMs: 30, lossPercent: 1 },
};
const writer = new ReportWriter({ probe: PROBE, sealingKey: operator.publicKey });

const word = fc.integer();
const address = fc.oneof(
  fc.tuple(word, word, word, word),
  fc.tuple(fc.constant(0), fc.constant(0), fc.constant(0xffff), word),
);
const packet = fc.tuple(fc.nat(1500), fc.boolean(), fc.nat(1e7)).map((fields) => packPacket(...fields));
const window = fc.record({
  isUdp: fc.boolean(),
  atOpening: fc.boolean(),
  offset: fc.nat(),
  packets: fc.array(packet, { maxLength: WINDOW_PACKETS, size: 'max' }),
});
const report: fc.Arbitrary<FlowReport> = fc
  .record({
    state: fc.constantFrom(
      ...(['early', 'periodic'] as const).map((kind) => ({ kind, endReason: null })),
      ...(['idle', 'closed', 'evicted', 'stopped'] as const).map((endReason) => ({
        kind: 'final' as const,
        endReason,
      })),
    ),
    times: fc.array(fc.integer({ min: 0, max: 2 ** 52 }), { minLength: 3, maxLength: 3 }),
    sequence: fc.integer({ min: 2 ** 40, max: 2 ** 40 + 1e6 }),
    subscriber: fc.constantFrom(null, 'vlan:10', 'Ána "B"'),
    protocol: fc.nat(255),
    client: address,
    clientPort: fc.nat(0xffff),
    server: address,
    serverPort: fc.nat(0xffff),
    clientIsHome: fc.boolean(),
    packetsUp: fc.nat(),
    packetsDown: fc.nat(),
    quality: fc.option(fc.array(fc.maxSafeNat(), { minLength: 1 }), { nil: undefined }),
    appliedDscp: fc.option(fc.nat(63)),
    windows: fc.array(window, { maxLength: 2 }),
    earlierWindows: fc.array(window, { maxLength: 2 }),
  })
  .map(({ state, times, sequence, ...fields }) => {
    const [start, countedFrom, end] = times.sort((a, b) => a - b);
    return {
      ...fields,
      ...state,
      sequence: state.kind === 'early' ? null : sequence,
      start,
      countedFrom,
      end,
      bytesUp: 1500 * fields.packetsUp,
      bytesDown: 40 * fields.packetsDown,
      serverName: 'zoom.us',
      rule: { application: { service: 'calls', id: 'zoom' }, basis: 'server-name' },
      firstPackets: [Buffer.from('a packet')],
    };
  });

/** Through both kinds of message, split and reordered as the fan-out does it. */
function throughCluster(message: Message, unsealer: Unsealer): FlowReport[] {
  const { messages, reports, ...source } = readReports(message, PROBES);
  const label = { service: CALLS, confidence: 1, application: 'zoom' };
  const bases = { basis: 'server-name', applicationBasis: 'server-name' } as const;
  const batches = messages.toReversed().map((each) => {
    const position = messages.indexOf(each);
    const flows = [{ ...label, ...bases, report: reports[position], message: each, position }];
    return { ...source, service: CALLS, flows };
  });
  return writeLabelled(LABELLED_TOPIC, batches, CLUSTER_KEY)
    .flatMap((labelled) => readLabelled(labelled, CLUSTER_KEY, unsealer))
    .flatMap(({ flows }) => flows.map((flow) => flow.report))
    .reverse();
}

function reasonOf(read: () => unknown): string | undefined {
  try {
    read();
    return undefined;
  } catch (error) {
    if (error instanceof Refusal) return error.reason;
    throw error;
  }
}

test('reports arrive whole, less their names and packets, under the scope of their probe', () => {
  const unsealer = new Unsealer(operator.privateKey);
  fc.assert(
    fc.property(fc.array(report), (reports) => {
      const expected = reports.map((each) => ({
        ...each,
        subscriber: each.subscriber === null ? 'north' : `north/${each.subscriber}`,
        serverName: null,
        firstPackets: [],
      }));
      expect(throughCluster(writer.write(reports, STATE), unsealer)).toEqual(expected);
    }),
    { numRuns: 40 },
  );
});

test('another key gives no addresses', () => {
  const [read] = throughCluster(writer.write(fc.sample(report, 1), STATE), new Unsealer(addressKeys().privateKey));
  expect(read).toMatchObject({ client: NO_ADDRESS, server: NO_ADDRESS, clientPort: 0 });
});

test('a long list is split into messages that Kafka takes', () => {
  const packets = Array.from({ length: 8 }, () => Buffer.alloc(1500));
  const heavy = fc.sample(report, 150).map((each) => ({ ...each, firstPackets: packets }));
  const sender = new ReportWriter({ probe: PROBE, sendsPackets: true });
  const messages = sender.split(heavy).map((part) => sender.write(part, STATE));
  expect(Math.max(...messages.map(({ value }) => value.length))).toBeLessThan(MAX_MESSAGE_BYTES);
  expect(messages.flatMap((message) => readReports(message, PROBES).reports)).toHaveLength(150);
});

test('a probe cannot speak for another, nor for the cluster', () => {
  const forged = new ReportWriter({ probe: { id: 'theirs', key: ours.privateKey } }).write([], STATE);
  expect(reasonOf(() => readReports(forged, PROBES))).toBe('bad-signature');
  expect(reasonOf(() => readLabelled({ ...writer.write([], STATE), topic: LABELLED_TOPIC }, CLUSTER_KEY))).toBe(
    'bad-signature',
  );
});

test('a later matrix version is refused by name', () => {
  const batch = ReportBatch.decode(verifyProbe(writer.write([], STATE), PROBES).payload);
  const later = ReportBatch.encode({ ...batch, origin: Origin.create({ ...batch.origin, matrixVersion: 2 }) }).finish();
  expect(reasonOf(() => readReports(signAsProbe(REPORTS_TOPIC, later, PROBE), PROBES))).toBe('unsupported-version');
});

test('a damaged batch with a good signature is read or refused, and throws nothing else', () => {
  const { payload } = verifyProbe(writer.write(fc.sample(report, 3), STATE), PROBES);
  fc.assert(
    fc.property(fc.nat(payload.length - 1), fc.nat(255), (at, byte) => {
      const message = signAsProbe(REPORTS_TOPIC, Uint8Array.from(payload).with(at, byte), PROBE);
      expect([undefined, 'malformed', 'unsupported-version']).toContain(reasonOf(() => readReports(message, PROBES)));
    }),
    { numRuns: 300 },
  );
});

test("a report loses its matrices, and keeps a later release's fields", () => {
  const laterField = Buffer.from([0xf8, 0x07, 42]);
  fc.assert(
    fc.property(report, (each) => {
      const [message] = readReports(
        new ReportWriter({ probe: PROBE, sendsPackets: true }).write([each], STATE),
        PROBES,
      ).messages;
      const bare = Report.encode({ ...Report.decode(message), windows: [], earlierWindows: [], firstPackets: [] });
      expect(withoutMatrices(Buffer.concat([message, laterField]))).toEqual(Buffer.concat([bare.finish(), laterField]));
    }),
  );
});
