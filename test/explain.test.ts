import type { Explanation } from '@flowsieve/explain';
import { dnsResponse } from '@flowsieve/inspect/testing';
import { ip, pcap, spaced, udp, zeros } from '@flowsieve/packets/testing';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { classify, flowsieve, output, type Row, SAMPLE, scratchFolder } from './cli.ts';

function explain(args: string[], input?: Buffer) {
  return JSON.parse(output(['explain', '--format=json', '--limit=100', ...args], input)) as (Explanation & {
    flow: Row;
  })[];
}

it('names the domain that matched', () => {
  expect(output(['explain', SAMPLE, 'oca.nflxvideo'])).toMatch(
    /Rule +the server name \S+\.oca\.nflxvideo\.net matches nflxvideo\.net of video-streaming\/netflix\n/,
  );
});

it('names the endpoint, the application whose calls are taken over, and a match by alias', () => {
  const folder = scratchFolder({
    'ours.yaml': `version: 1
services:
  talk: { class: general, dscp: DF, needs: { delayMs: 1, jitterMs: 1, lossPercent: 1 } }
applications:
  talk/text: { name: Text, domains: [talk.example], endpoints: [{ addresses: [203.0.113.0/24, 203.0.113.8/29] }] }
  talk/voice: { name: Voice, mediaOf: [talk/text] }
  talk/relay: { name: Relay, endpoints: [{ addresses: [203.0.113.8/29], transport: udp, ports: [4000-4009] }] }`,
  });
  const datagram = (server: string, port: number, size: number) =>
    ip('10.0.0.2', server, 17, udp(50_000, port, zeros(size)));
  const capture = pcap(
    spaced([
      ip('10.0.0.1', '10.0.0.2', 17, udp(53, 40_000, dnsResponse(['front.example', 'a.talk.example'], '192.0.2.1'))),
      datagram('203.0.113.9', 4001, 900),
      datagram('203.0.113.9', 5000, 800),
      datagram('192.0.2.1', 443, 700),
    ]),
  );
  expect(explain(['-', 'talk', '--catalog', join(folder, 'ours.yaml')], capture).map(({ rule }) => rule)).toMatchObject(
    [
      { basis: 'address', entry: '203.0.113.8/29 udp ports 4000-4009', entry_of: 'talk/relay', gives: 'talk/relay' },
      { basis: 'address', entry: '203.0.113.8/29', entry_of: 'talk/text', gives: 'talk/voice' },
      { basis: 'dns', seen: 'front.example', entry: null, entry_of: 'talk/text' },
    ],
  );
});

it.each([[[]], [['--model-only']]])('agrees with classify %j on every flow', (options) => {
  const explained = explain([SAMPLE, ...options]);
  const rows = classify([SAMPLE, ...options]);
  expect(explained.map(({ flow }) => flow)).toEqual(expect.arrayContaining(rows));
  for (const {
    flow,
    rule,
    service_level: { outcome, model },
  } of explained) {
    expect(outcome === 'by-rule' ? rule?.basis : outcome === 'accepted' ? 'model' : null).toBe(flow.basis);
    if (!model) continue;
    expect(model.probabilities.reduce((sum, { probability }) => sum + probability, 0)).toBeCloseTo(1);
    expect(model.probabilities.find(({ label }) => label !== null)?.label).toBe(model.likeliest);
    expect(model.confidence >= model.threshold ? model.likeliest : null).toBe(flow.service);
  }
  expect(explained.some(({ service_level }) => service_level.model)).toBe(true);
});

it('finds a flow by its ends', () => {
  const [row] = classify([SAMPLE]).filter(({ application }) => application === 'youtube');
  for (const terms of [[`[${row.client}]:${row.client_port}`], ['2001:db8::/32', 'UDP', String(row.client_port)]]) {
    expect(explain([SAMPLE, ...terms]).map(({ flow }) => flow)).toEqual([row]);
  }
  expect(flowsieve(['explain', SAMPLE, `[${row.server}]:${row.client_port}`])).toMatchObject({ status: 1, stdout: '' });
});
