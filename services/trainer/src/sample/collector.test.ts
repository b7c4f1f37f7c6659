import type { Catalog, RuleMatch, Service } from '@flowsieve/catalog';
import { openEmbedded } from '@flowsieve/database';
import { Origin, Report, ReportKind } from '@flowsieve/proto/reports';
import { TrainingRun } from '@flowsieve/proto/trainer';
import { type CarriedFlow, fromMessage } from '@flowsieve/reports';
import { OptOuts } from '@flowsieve/usage/opt-outs';
import { expect, it, onTestFinished, vi } from 'vitest';
import { trainerSettings } from '../settings.ts';
import { Store } from '../store.ts';
import { Collector } from './collector.ts';
import { labelOf, reportOf } from './kept-flow.ts';

const [CHAT, LOCK] = ['chat', 'lock'].map((id) => ({ id, sensitive: id === 'lock' }) as Service);
const CATALOG = { services: [CHAT, LOCK], applications: [{ service: 'chat', id: 'signal' }] } as Catalog;
const POLICY = trainerSettings.parse({});
const WINDOW = { packets: Uint8Array.of(100, 0, 0, 50, 8, 1), atOpening: true, offset: 0, isUdp: false };
const START = Date.UTC(2027, 0, 1) * 1000;

function flow(start: number, fields: Partial<CarriedFlow> = {}, extra: Partial<Report> = {}): CarriedFlow {
  const { service = CHAT, basis = 'server-name', application = 'signal' } = fields;
  const { duration = 1 } = extra;
  const message = Report.create({
    kind: ReportKind.REPORT_KIND_CLOSED,
    end: START + start + duration,
    duration,
    bytesUp: 10,
    windows: [WINDOW],
    sealedEnds: Buffer.from('secret ends!'),
    ...extra,
  });
  const rule =
    basis === 'model'
      ? undefined
      : ({ application: { service: service?.id, id: application ?? 'other' }, basis } as RuleMatch);
  const report = fromMessage(message, Origin.create(), 'home', rule);
  return {
    report,
    message: Report.encode(message).finish(),
    position: 0,
    confidence: 1,
    service,
    basis,
    application,
    applicationBasis: basis,
    ...fields,
  };
}

function collect(flows: CarriedFlow[], collector = new Collector(POLICY, new OptOuts(), [])): Collector {
  const origin = Origin.create();
  collector.add(flows.map((each) => ({ probe: 'home', scope: 'home', origin, service: each.service, flows: [each] })));
  return collector;
}

it.each<[string, CarriedFlow, string[]]>([
  ["a rule's label", flow(1), ['chat/signal']],
  ["no model's label", flow(1, { basis: 'model' }), []],
  ["a model's service as unknown", flow(1, { basis: 'model', application: null }), ['']],
  [
    "a rule's service without the model's application",
    flow(1, { basis: 'protocol', application: 'other', applicationBasis: 'model' }),
    ['chat'],
  ],
  ['an unlisted name as unknown', flow(1, { basis: 'unlisted-name', application: 'other' }), ['']],
  ['nothing of a sensitive service', flow(1, { service: LOCK }), []],
  ['no early report', flow(1, {}, { kind: ReportKind.REPORT_KIND_EARLY }), []],
  ['no flow without windows', flow(1, {}, { windows: [] }), []],
])('keeps %s', (_, offered, labels) => {
  expect(collect([offered]).sample.flows().map(labelOf)).toEqual(labels);
});

it("adds up a long flow's reports, each once, and keeps no addresses", () => {
  const [first, last] = [flow(1, {}, { kind: ReportKind.REPORT_KIND_PERIODIC }), flow(1, {}, { duration: 9 })];
  const flows = collect([first, last, first, last]).sample.flows();
  expect(flows).toMatchObject([{ bytesUp: 20 }]);
  expect(reportOf(flows[0]).windows).toEqual(last.report.windows);
  expect(Buffer.from(flows[0].windows).includes('secret')).toBe(false);
});

it('lets an unknown flow go once a model has named it', () => {
  const unknown = flow(1, { basis: 'unlisted-name', application: 'other' }, { kind: ReportKind.REPORT_KIND_PERIODIC });
  const named = flow(1, { basis: 'model', applicationBasis: 'model' }, { windows: [] });
  expect([collect([unknown]).sample.size, collect([unknown, named]).sample.size]).toEqual([1, 0]);
});

it('lets a flow go once it turns out to be sensitive', () => {
  const unknown = flow(1, { basis: 'unlisted-name', application: 'other' }, { kind: ReportKind.REPORT_KIND_PERIODIC });
  const lock = flow(1, { service: LOCK, basis: 'model', application: null }, { duration: 9 });
  expect([collect([unknown]).sample.size, collect([unknown, lock]).sample.size]).toEqual([1, 0]);
});

it.each<[string, (optOuts: OptOuts) => Partial<Catalog> | undefined]>([
  [
    'a subscriber is erased',
    (optOuts) => {
      optOuts.replace([{ subscriber: 'home', until: new Date(START / 1000 + 1) }]);
      return {};
    },
  ],
  ['it is too old', () => void vi.setSystemTime(Date.now() + 31 * 86_400_000)],
  ['its service becomes sensitive', () => ({ services: [{ ...CHAT, sensitive: true }] })],
  ['its application is deleted', () => ({ applications: [] })],
])('drops a flow when %s', (_, change) => {
  onTestFinished(() => void vi.useRealTimers());
  const optOuts = new OptOuts();
  const collector = collect([flow(1)], new Collector(POLICY, optOuts, []));
  collector.purge(CATALOG);
  expect(collector.sample.size).toBe(1);
  collector.purge({ ...CATALOG, ...change(optOuts) });
  expect(collector.sample.size).toBe(0);
});

it('remembers few of the flows that come and go while every save fails', async () => {
  const collector = new Collector(POLICY, new OptOuts(), []);
  for (let round = 0; round < 5; round++) {
    collect(
      Array.from({ length: 800 }, (_, index) => flow(1000 * round + index)),
      collector,
    );
    await expect(collector.save(() => Promise.reject(new Error('away')))).rejects.toThrow('away');
    collector.sample.removeWhere(() => true);
  }
  const written: string[] = [];
  await collector.save((ids) => Promise.resolve(void written.push(...ids)));
  expect(written).toHaveLength(500);
});

it('stores its sample and runs, outlasts a failed save, and deletes what it drops', async () => {
  const database = await openEmbedded(undefined);
  onTestFinished(() => database.close());
  const store = new Store(database);
  const save = (collector: Collector) =>
    collector.save((ids) => store.saveFlows(ids, (id) => collector.sample.get(id)));
  await store.open();
  const first = collect([flow(1), flow(2, { basis: 'model', application: null }, { subscriber: `a"b,{c}\\'` })]);
  await expect(first.save(() => Promise.reject(new Error('away')))).rejects.toThrow('away');
  await save(first);
  const run = TrainingRun.create({ outcome: 'refused', startedAt: new Date() });
  await store.saveRun(run);

  const { flows, runs } = await store.open();
  expect(runs).toEqual([run]);
  expect(flows.map(reportOf)).toEqual(first.sample.flows().map(reportOf));
  const second = new Collector(POLICY, new OptOuts(), flows);
  second.purge({ ...CATALOG, applications: [] });
  await save(second);
  expect((await store.open()).flows.map(labelOf)).toEqual(['']);
});
