import { execFileSync, spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { track } from '@flowsieve/flows/testing';
import { clientHello, tlsRecords } from '@flowsieve/inspect/testing';
import { Conversation, pcap, spaced, TEST_EPOCH, zeros } from '@flowsieve/packets/testing';
import { RuleSet } from '@flowsieve/catalog';
import { readCatalog } from '@flowsieve/catalog/file';
import { packetSize } from '@flowsieve/flows';
import { isUsable } from '@flowsieve/models';
import { csvParse } from 'd3-dsv';
import { beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { AWKWARD_CASES, awkwardCapture, rowsOf } from './awkward-traffic.ts';
import { classify, flowsieve, output, ROOT, type Row, SAMPLE, scratchFolder } from './cli.ts';

const talk = (port = 40_000) => new Conversation('192.168.1.2', port, '203.0.113.1', 443);

describe('awkward traffic', () => {
  let rows: Row[];
  beforeAll(() => {
    rows = classify(['-'], awkwardCapture());
  }, 60_000);

  it.each(AWKWARD_CASES)('$name', (each) => {
    expect(rowsOf(each, rows)).toMatchObject(each.rows);
  });
});

it('reads a named pipe, whatever its name', () => {
  const pipe = join(scratchFolder(), 'flows été.txt');
  execFileSync('mkfifo', [pipe]);
  const writer = spawn('cp', [join(ROOT, SAMPLE), pipe]);
  onTestFinished(() => void writer.kill());
  const rows = classify([pipe, SAMPLE]);
  const from = (path: string) => rows.filter(({ capture }) => capture === path).map((row) => ({ ...row, capture: '' }));
  expect(from(pipe)).toEqual(from(SAMPLE));
});

it('names a link type that it cannot read, and gives no empty result', () => {
  const { status, stdout, stderr } = flowsieve(['classify', '-'], pcap(spaced([zeros(60)]), 127));
  expect([status, stdout]).toEqual([1, '']);
  expect(stderr).toContain('link type 127 (IEEE 802.11 with a radiotap header)');
});

it('keeps a hostile server name as text', () => {
  const names = ['=cmd|"/c calc"!a1,x', '@sum(1)', '</script><img src=x onerror=alert(1)>', 'a\x1b[2J\r\n"b\'; drop'];
  const capture = pcap(spaced(names.map((name, index) => talk(40_000 + index).up(tlsRecords(clientHello(name))))));
  const report = join(scratchFolder(), 'report.html');
  const printable = [...names.slice(0, 3), 'a\\x1b[2j\\x0d\\x0a"b\'; drop'];
  expect(classify(['-'], capture).map((row) => row.server_name)).toEqual(printable);
  const csv = output(['classify', '--format=csv', '--report', report, '-'], capture);
  expect(csvParse(csv).map((row) => row.server_name)).toEqual(printable.map((name) => name.replace(/^[=@]/, "'$&")));
  expect(readFileSync(report, 'utf8')).not.toContain('<img src=x');
});

it('keeps direction and label when the server speaks first after a periodic report', async () => {
  const rules = new RuleSet(await readCatalog(join(ROOT, 'libs/catalog/catalog.yaml')));
  const t = new Conversation('198.51.100.7', 5000, '192.168.1.2', 50_000);
  const opening = spaced([...t.handshake(), t.up(tlsRecords(clientHello('netflix.com')))]);
  const later = [50, 100, 150].map((seconds) => ({ time: TEST_EPOCH + seconds * 1e6, frame: t.down(zeros(100)) }));
  const { flows } = await track(pcap([...opening, ...later]), { rules, schedule: { intervalSeconds: 60 } });
  const same = { client: '198.51.100.7', rule: { application: { id: 'netflix' } } };
  expect(flows.filter(({ kind }) => kind !== 'early')).toMatchObject([
    { ...same, kind: 'periodic', packetsUp: 3, packetsDown: 2 },
    { ...same, kind: 'final', packetsUp: 0, packetsDown: 2 },
  ]);
});

it.each([1, 2])('gives the models a flow that is seen from mid-stream, in %i directions', async (directions) => {
  const t = talk();
  const packets = Array.from({ length: 30 }, (_, index) => (index % directions ? t.up('x') : t.down(zeros(1400))));
  const [{ client, windows }] = (await track(pcap(spaced(packets)))).flows;
  expect([client, windows.map(isUsable)]).toEqual(['192.168.1.2', [true]]);
});

it('splits a datagram that offloading merged', async () => {
  const [{ windows }] = (await track(pcap(spaced([talk().datagramDown(zeros(4000))])))).flows;
  expect(windows[0].packets.map(packetSize)).toEqual([1472, 1472, 1056]);
});
