import type { Catalog, Service } from '@flowsieve/catalog';
import { CaptureFlows, type FlowReport } from '@flowsieve/flows';
import type { LabelledFlow } from '@flowsieve/models';
import { streamSource } from '@flowsieve/packets';
import { ip, pcap, TEST_EPOCH, udp, zeros } from '@flowsieve/packets/testing';
import { expect, it } from 'vitest';
import type { Figure, Page } from '../page.ts';
import { renderPage } from '../render.ts';
import { MAX_DEVICES } from './devices.ts';
import { trafficPage } from './traffic-page.ts';
import { Traffic } from './traffic.ts';

const needs = { delayMs: 100, jitterMs: 10, lossPercent: 1 };
const WEB: Service = { id: 'web', class: 'general', dscp: 0, needs, sensitive: false };
const LOCK: Service = { id: 'lock', class: 'home-automation', dscp: 0, needs, sensitive: true };
const ACME = { service: 'lock', id: 'acme', domains: ['door.example'], endpoints: [], protocols: [], mediaOf: [] };
const CATALOG = { services: [WEB, LOCK], applications: [ACME], echPublicNames: [] } as unknown as Catalog;

function labelled(report: FlowReport, service: Service): LabelledFlow {
  return { report, service, confidence: 1, basis: 'dns', application: 'acme', applicationBasis: 'dns' };
}

/** One flow of 1,028-byte packets from the home, at these seconds. */
async function reportOf(seconds: number[], traffic?: Traffic) {
  const frames = seconds.map((second, id) => ({
    time: TEST_EPOCH + second * 1e6,
    frame: ip('192.168.1.2', '203.0.113.9', 17, udp(50_000, 8883, zeros(1000)), { id }),
  }));
  const reports: FlowReport[] = [];
  const reader = new CaptureFlows({ maxFlows: 10, observers: traffic && [traffic.slices] });
  await reader.read(streamSource([pcap(frames)]), (batch) => void reports.push(...batch));
  return reports[0];
}

function figureOf<Kind extends Figure['kind']>(page: Page, title: string, kind: Kind) {
  const { figures } = page.cards.filter((card) => card.title.startsWith(title))[0];
  return figures.find((figure) => figure.kind === kind) as Extract<Figure, { kind: Kind }>;
}

it("shows a long flow's burst when it came", async () => {
  const traffic = new Traffic(CATALOG, false);
  const steady = Array.from({ length: 1000 }, (_, index) => index / 10);
  const burst = Array.from({ length: 500 }, (_, index) => 70.2 + index / 1000);
  traffic.add([
    labelled(
      await reportOf(
        [...steady, ...burst].sort((a, b) => a - b),
        traffic,
      ),
      WEB,
    ),
  ]);
  const { times, stepMs, series } = figureOf(trafficPage(traffic, '', []), 'Traffic over time', 'timeline');
  const packets = series[0].values.map((rate) => ((rate ?? 0) * stepMs) / 8000 / 1028);
  const atBurst = times.indexOf(TEST_EPOCH / 1000 + 70_000);
  expect(packets[atBurst]).toBeCloseTo(510);
  expect(packets[atBurst - 5]).toBeCloseTo(10);
  expect(packets.reduce((sum, count) => sum + count)).toBeCloseTo(1500, 0);
});

it('counts up and down from the home, whichever end is the client', async () => {
  const traffic = new Traffic(CATALOG, false);
  traffic.add([labelled({ ...(await reportOf([0])), clientIsHome: false }, WEB)]);
  const [row] = figureOf(trafficPage(traffic, '', []), 'Devices', 'table').rows;
  expect(row.slice(0, 4)).toEqual(['203.0.113.9', 1, 1028, 0]);
});

it('says nothing that tells a sensitive service, unless asked to', async () => {
  const flow = labelled({ ...(await reportOf([0])), serverName: 'door.example' }, LOCK);
  const telling = (namesSensitive: boolean) => {
    const traffic = new Traffic(CATALOG, namesSensitive);
    traffic.add([flow]);
    const text = JSON.stringify(trafficPage(traffic, '', []));
    return ['lock', 'acme', 'home-automation', 'door.example', '203.0.113.9', '8883'].filter((word) =>
      text.includes(word),
    );
  };
  expect(telling(false)).toEqual([]);
  expect(telling(true)).toHaveLength(6);
});

it("hides a sensitive service's server in flows of other labels too", async () => {
  const report = await reportOf([0]);
  const serversOf = (...flows: LabelledFlow[]) => {
    const traffic = new Traffic(CATALOG, false);
    traffic.add(flows);
    return figureOf(trafficPage(traffic, '', []), 'Flows', 'table').rows.flatMap((row) => [row[3], row[7]]);
  };
  expect(serversOf(labelled(report, WEB))).toEqual([null, '203.0.113.9']);
  expect(serversOf(labelled({ ...report, serverName: 'ping.door.example' }, WEB))).toEqual([null, null]);
  expect(serversOf(labelled(report, WEB), labelled(report, LOCK))).toEqual([null, null, null, null]);
});

it('adds up the quality of flows that measured different things', async () => {
  const report = await reportOf([0]);
  const [roundTrips, jitter] = [
    [4, 0, 8000, 0, 4, 0, 8000],
    Object.assign(Array(17).fill(0), { 8: 100, 14: 1, 16: 3000 }),
  ];
  const traffic = new Traffic(CATALOG, false);
  traffic.add([roundTrips, jitter].map((quality) => labelled({ ...report, quality }, WEB)));
  const [row] = figureOf(trafficPage(traffic, '', []), 'Quality', 'table').rows;
  expect(row.slice(1, 5)).toMatchObject([{ value: 2 }, { value: 3 }, { value: 0 }, 2]);
});

it('stays under 5 MB with the longest names and too many devices, and keeps the totals and the largest', async () => {
  const report = await reportOf([0]);
  const traffic = new Traffic(CATALOG, false);
  const count = MAX_DEVICES + 1000;
  for (let index = 1; index <= count; index++) {
    const own = {
      client: [1, 2, 3, index] as const,
      bytesUp: index,
      serverName: '<'.repeat(255),
      subscriber: 'vlan:1',
    };
    traffic.add([labelled({ ...report, ...own }, WEB)]);
  }
  const html = renderPage(trafficPage(traffic, '', []), { script: ' '.repeat(700_000), style: '' });
  expect(Buffer.byteLength(html)).toBeLessThan(5_000_000);
  const page = JSON.parse(/id="page">(.*?)<\/script>/s.exec(html)?.[1] ?? '') as Page;
  expect(page.headlines).toContainEqual({ name: 'Upload', value: (count * (count + 1)) / 2, unit: 'bytes' });
  expect(page.headlines.map(({ name }) => name)).toContain('Devices, at least');
  const { rows } = figureOf(page, 'Flows', 'table');
  expect(rows.length).toBeGreaterThan(1000);
  expect(rows.map((row) => row[2])).toEqual(rows.map((_, index) => count - index));
});
