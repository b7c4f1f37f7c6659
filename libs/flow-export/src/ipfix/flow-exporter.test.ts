import type { Catalog } from '@flowsieve/catalog';
import fc from 'fast-check';
import { expect, it, onTestFinished, vi } from 'vitest';
import { z } from 'zod';
import { flowExportSettings } from '../settings.ts';
import { address, labelledFlow, listenForDatagrams, service } from '../testing.ts';
import { FlowExporter } from './flow-exporter.ts';
import { Element } from './templates.ts';

type Fields = Record<number, Buffer>;

/** A collector that goes by the templates alone. */
function decode(datagrams: Buffer[]) {
  const templates = new Map<number, number[][]>();
  const records: { fields: Fields; boot: number }[] = [];
  for (const datagram of datagrams) {
    const isIpfix = datagram.readUInt16BE(0) === 10;
    const boot = datagram.readUInt32BE(8) * 1000 - datagram.readUInt32BE(4);
    for (let set = isIpfix ? 16 : 20; set < datagram.length; set += datagram.readUInt16BE(set + 2)) {
      const id = datagram.readUInt16BE(set);
      let at = set + 4;
      const word = () => datagram.readUInt16BE((at += 2) - 2);
      const field = (bytes: number) => datagram.subarray(at, (at += bytes));
      while (at + 4 <= set + datagram.readUInt16BE(set + 2)) {
        if (id < 256) {
          const [template, first, second] = [word(), word(), id % 2 === 1 ? word() : 0];
          const length = id === 1 ? (first + second) / 4 : first;
          templates.set(
            template,
            Array.from({ length }, () => [word(), word()]),
          );
        } else {
          const template = templates.get(id) ?? expect.unreachable('a record came before its template');
          records.push({
            fields: Object.fromEntries(template.map(([element, bytes]) => [element, field(bytes)])),
            boot,
          });
        }
      }
    }
  }
  return {
    names: records.filter(({ fields }) => Element.applicationDescription in fields).map(({ fields }) => fields),
    flows: records.filter(({ fields }) => Element.packets in fields),
  };
}

const text = (field: Buffer | undefined) => field?.toString().replace(/\0+$/, '') ?? null;
const number = (field: Buffer) => parseInt(field.toString('hex'), 16);

async function startExporter(
  protocol: string,
  settings: object = {},
  catalog = () => ({ applications: [] as object[] }),
) {
  const { target, datagrams, close } = await listenForDatagrams();
  const parsed = z.object(flowExportSettings).parse({ [protocol]: [target], ...settings });
  const exporter = new FlowExporter({ ...parsed, nameSensitive: false }, catalog as () => Catalog);
  await exporter.start();
  onTestFinished(close);
  const { counters } = exporter.collectors[0];
  const received = async () => {
    await exporter.drain();
    await expect.poll(() => datagrams.length, { interval: 1, timeout: 10_000 }).toBe(counters.datagrams);
    return decode(datagrams);
  };
  return { exporter, counters, received, close };
}

it.each(['ipfix', 'netflow'])('%s carries any counts, times and subscriber', async (protocol) => {
  const { exporter, received } = await startExporter(protocol);
  const report = fc.record({
    subscriber: fc.option(fc.stringMatching(/^[a-zé/]{1,100}$/, { size: 'max' })),
    server: fc.constantFrom(address('192.0.2.2'), address('2001:db8::2')),
    countedFrom: fc.integer({ min: 0, max: 4e15 }),
    duration: fc.integer({ min: 0, max: 20 * 86_400e6 }),
    bytesUp: fc.maxSafeNat(),
  });
  await fc.assert(
    fc.asyncProperty(fc.array(report, { minLength: 1 }), async (reports) => {
      exporter.send(
        reports.map((each) => labelledFlow({ ...each, end: each.countedFrom + each.duration, packetsDown: 0 })),
      );
      const flows = (await received()).flows.slice(-reports.length).map(({ fields, boot }) => ({
        subscriber: text(fields[Element.userName]),
        bytes: number(fields[Element.bytes]),
        times:
          protocol === 'ipfix'
            ? [fields[Element.startMilliseconds], fields[Element.endMilliseconds]].map(number)
            : [fields[Element.startUptime], fields[Element.endUptime]].map((field) => boot + number(field)),
      }));
      expect(flows).toEqual(
        reports.map(({ subscriber, bytesUp, countedFrom, duration }) => ({
          subscriber,
          bytes: bytesUp,
          times: [countedFrom, countedFrom + duration].map((time) => Math.floor(time / 1000)),
        })),
      );
    }),
  );
});

it('writes a record for each direction, and none for an early report', async () => {
  const { exporter, received } = await startExporter('ipfix');
  exporter.send([labelledFlow({ kind: 'early' }), labelledFlow({ clientIsHome: false, appliedDscp: 8 })]);
  const elements = [Element.sourcePort, Element.packets, Element.ingressInterface, Element.classOfService];
  expect((await received()).flows.map(({ fields }) => elements.map((element) => number(fields[element])))).toEqual([
    [5000, 10, 2, 8 << 2],
    [3478, 20, 1, 8 << 2],
  ]);
});

it('follows the catalog as it changes, under ids that never do', async () => {
  vi.useFakeTimers({ toFake: ['performance'], shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers());
  let catalog = { applications: [{ service: 'calls', id: 'zoom', name: 'Zoom' }] };
  const { exporter, received } = await startExporter('ipfix', {}, () => catalog);
  exporter.send([labelledFlow(), labelledFlow()]);
  catalog = { applications: [{ service: 'calls', id: 'zoom', name: 'Zoom Workplace' }] };
  vi.advanceTimersByTime(11_000);
  exporter.send([labelledFlow(), labelledFlow({}, { service: service('calls', 34, true) })]);

  const { names, flows } = await received();
  expect(
    names.map((row) => [row[Element.applicationId].toString('hex'), text(row[Element.applicationDescription])]),
  ).toEqual([
    ['0679217448', 'Zoom'],
    ['0679217448', 'Zoom Workplace'],
    ['06715dc849', 'private'],
  ]);
  const { fields } = flows[flows.length - 1];
  expect(
    [Element.applicationName, Element.category, Element.subcategory, Element.classOfService].map((element) =>
      text(fields[element]),
    ),
  ).toEqual(['private', '', 'private', '']);
});

it('drops and counts what a slow collector has no room for', async () => {
  const { exporter, counters } = await startExporter('ipfix', { exportRate: 1 });
  exporter.send(Array.from({ length: 100_000 }, () => labelledFlow()));
  expect(counters.droppedRecords).toBeGreaterThan(0);
  await exporter.stop();
  expect(counters.sentRecords + counters.droppedRecords).toBe(200_000);
});

it('counts the refusals of a collector that is down', async () => {
  const { exporter, counters, close } = await startExporter('netflow');
  close();
  exporter.send([labelledFlow()]);
  await expect.poll(() => counters.lastError).toBe('nothing listens on that port');
});

it.each(['collector', 'collector:0', 'collector:65536', '::1:4739', 'a:1/other'])(
  'refuses the collector %s',
  (text) => {
    expect(flowExportSettings.ipfix.safeParse([text]).error?.message).toContain('HOST:PORT');
  },
);
