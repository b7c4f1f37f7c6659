import { setImmediate } from 'node:timers/promises';
import type { Service } from '@flowsieve/catalog';
import type { FlowReport, ReportKind } from '@flowsieve/flows';
import { IpProtocol, Packet } from '@flowsieve/packets';
import { expect, test } from 'vitest';
import { CALLS, labelled, UPDATES, WEB } from '../testing.ts';
import { GatewayMarker } from './gateway-marker.ts';
import { MarkTable } from './mark-table.ts';

const UP = 'ip_ports 10.0.0.1 . 10.0.0.2 . 6 . 5000 . 443';
const DOWN = 'ip_ports 10.0.0.2 . 10.0.0.1 . 6 . 443 . 5000';
const KEY = {
  protocol: IpProtocol.tcp,
  client: [0, 0, 0xffff, 0x0a000001],
  clientPort: 5000,
  server: [0, 0, 0xffff, 0x0a000002],
  serverPort: 443,
};

function gateway(maxElements?: number) {
  const nftables = { run: () => Promise.resolve(''), close: () => undefined };
  const table = new MarkTable(nftables, { name: 't', warn: () => undefined, maxElements });
  const marker = new GatewayMarker(table);
  const report = (kind: ReportKind) => {
    const made = { ...KEY, kind, appliedDscp: null } as unknown as FlowReport;
    marker.report(0, made);
    return made;
  };
  const marks = async () => {
    await setImmediate();
    return [table.applied(UP), table.applied(DOWN)];
  };
  const judge = (label: Service | null, of = report('early')) => {
    marker.apply([labelled(of, label)]);
    return marks();
  };
  const send = (count: number, dscp: number, isCopy = false) => {
    const view = new DataView(Uint8Array.of(0x45, dscp << 2).buffer);
    const packet = Object.assign(new Packet(), { protocol: IpProtocol.tcp, view, ipLength: 1500, payloadLength: 1448 });
    for (let sent = 0; sent < count; sent++) marker.packet(0, packet, false, isCopy);
    return marks();
  };
  return { marker, table, report, marks, judge, send };
}

test('marks follow the verdict, and go with the flow', async () => {
  const { judge, report, marks } = gateway();
  expect(await judge(null)).toEqual([null, null]);
  expect(await judge(CALLS)).toEqual([34, 34]);
  expect(await judge(WEB)).toEqual([0, 0]);
  expect(await judge(null)).toEqual([null, null]);
  expect(await judge(UPDATES)).toEqual([1, 1]);
  expect(report('final').appliedDscp).toBe(1);
  expect(await marks()).toEqual([null, null]);
});

test('a late verdict marks neither a flow that was judged again nor the next one in its place', async () => {
  const { judge, report, marker } = gateway();
  const [older, newer] = [report('early'), report('early')];
  await judge(UPDATES, newer);
  expect(await judge(CALLS, older)).toEqual([1, 1]);
  const last = report('periodic');
  const final = report('final');
  marker.open(0);
  expect(await judge(CALLS, last)).toEqual([null, null]);
  expect(await judge(CALLS, final)).toEqual([null, null]);
});

test('a best-effort flow takes a place in the table only if its sender claims more', async () => {
  const { judge, send } = gateway();
  await judge(WEB);
  expect(await send(3, 0)).toEqual([null, null]);
  expect(await send(1, 46)).toEqual([0, 0]);
});

test('a bulk transfer is demoted between reports, and a repeated verdict does not restore it', async () => {
  const { judge, send, marker, report } = gateway();
  await judge(CALLS);
  expect(await send(2000, 0, true)).toEqual([34, 34]);
  expect(await send(2000, 0)).toEqual([0, 0]);
  expect(await judge(CALLS)).toEqual([0, 0]);
  expect([marker.demotions, report('periodic').appliedDscp]).toEqual([1, 0]);
});

test("an unknown flow is left alone, unless it is a bulk transfer in a class of its sender's choice", async () => {
  const { judge, send, marker } = gateway();
  await judge(null);
  expect(await send(5000, 10)).toEqual([null, null]);
  expect(await send(1000, 46)).toEqual([null, null]);
  expect(await send(1000, 46)).toEqual([0, 0]);
  expect(await judge(null)).toEqual([0, 0]);
  // Now the capture sees our own mark.
  expect(await send(1000, 0)).toEqual([0, 0]);
  expect(marker.demotions).toBe(1);
});

test.each([
  [CALLS, 34],
  [UPDATES, null],
])('after a flood, only a priority flow that lasts finds room', async (label, dscp) => {
  const { table, judge, send } = gateway(8);
  for (let index = 0; index < 8; index++) table.set([`ip_hosts ${index}`], 34);
  expect(await judge(label)).toEqual([null, null]);
  expect(await send(5, 0)).toEqual([null, null]);
  expect(await send(20, 0)).toEqual([dscp, dscp]);
});
