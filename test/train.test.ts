import { join } from 'node:path';
import type { Discovery } from '@flowsieve/discovery';
import { pcap, spaced } from '@flowsieve/packets/testing';
import type { Evaluation, Reproduction } from '@flowsieve/training';
import { expect, inject, it } from 'vitest';
import { classify, flowsieve, output, SAMPLE, scratchFolder } from './cli.ts';
import { flowsOf, type Kind } from './made-up-traffic.ts';

const BACKEND = ['--backend', inject('backend')];

const KINDS = {
  'chat/signal': { name: 'chat.signal.org', sizes: [-90, 40, -40, 130, -60], fill: 0xff },
  'chat/viber': { name: 'www.viber.com', sizes: [-300, 700, -25, -25, 410], fill: 0x01 },
  'video-streaming/netflix': { name: 'www.netflix.com', sizes: [-1400, -1400, -1400, 200, -1400], fill: 0x80 },
};

const capture = (kind: Kind, seed: number, flows = 20) => pcap(spaced(flowsOf(kind, seed, flows)));

const inFolders = (seed: number, flows?: number) =>
  scratchFolder(
    Object.fromEntries(
      Object.entries(KINDS).map(([path, kind]) => [`${path}/${seed}.pcap`, capture(kind, seed, flows)]),
    ),
  );

function train(paths: string[], ...options: string[]): string {
  const models = scratchFolder();
  const { status, stderr } = flowsieve(['train', ...paths, '--out', models, ...BACKEND, ...options]);
  expect(status, stderr).toBe(0);
  expect(stderr).toContain(`trained on the ${inject('backend')} backend`);
  return models;
}

function evaluate(folder: string, models: string, backend = BACKEND): Evaluation {
  return JSON.parse(
    output(['evaluate', folder, '--model-only', '--models', models, '--format', 'json', ...backend]),
  ) as Evaluation;
}

it('learns both levels from folders, and calls a stranger unknown', () => {
  const models = train([inFolders(1, 60)]);
  for (const backend of [BACKEND, ['--backend', 'wasm']]) {
    const { service, application } = evaluate(inFolders(2), models, backend);
    expect([service.top1, application.top1, service.by_flows.wrong]).toEqual([1, 1, 0]);
    expect(service.by_flows.right).toBeGreaterThan(0.8);
  }
  const stranger = capture({ name: 'a.example', sizes: [900, 900, -11, 555, 555], fill: 0 }, 3);
  expect(
    classify(['-', '--model-only', '--models', models], stranger).filter(({ service }) => service !== null),
  ).toEqual([]);
});

it('learns from the rules when there are no labels', () => {
  const folder = scratchFolder({
    'a.pcap': capture(KINDS['chat/signal'], 1),
    'b.pcap': capture(KINDS['video-streaming/netflix'], 1),
  });
  const { service } = evaluate(inFolders(2), train([folder], '--samples', '20000'));
  expect(service.labels['video-streaming'].top1).toBe(1);
});

it('learns from a labels file, which overrules the names', () => {
  const rows = Array.from({ length: 20 }, (_, index) => `tcp;203.0.113.${index};443;192.168.1.2;${40_000 + index}`);
  const folder = scratchFolder({
    'a.pcap': capture(KINDS['chat/signal'], 1),
    'b.pcap': capture(KINDS['chat/viber'], 1),
    'labels.csv': ['\ufeffCapture;Protocol;Client;Client port;Server;Server port;Service']
      .concat(rows.flatMap((row) => [`a.pcap;${row};lock`, `b.pcap;${row};alarm`]))
      .join('\r\n'),
  });
  expect(evaluate(folder, train([folder], '--samples', '20000')).service).toMatchObject({ flows: 40, top1: 1 });
});

it("trains the paper's form, which labels flows and single packets", () => {
  const models = train(
    [inFolders(1)],
    '--representation',
    'bytes',
    '--epochs',
    '4',
    '--filters',
    '4',
    '--learning-rate',
    '0.03',
  );
  const { service, application } = evaluate(inFolders(2), models);
  expect([service.top1, application.labels['chat/signal'].top1, application.labels['chat/viber'].top1]).toEqual([
    1, 1, 1,
  ]);
  const packets = classify(['-', '--packets', '--models', models], capture(KINDS['video-streaming/netflix'], 2, 1));
  expect(packets).toHaveLength(12);
  expect(packets.filter(({ bytes }) => bytes > 1000).map(({ service }) => service)).toEqual(
    new Array(8).fill('video-streaming'),
  );
});

it("runs the paper's experiments", () => {
  const args = [
    'reproduce',
    inFolders(1, 10),
    '--epochs',
    '30',
    '--filters',
    '4',
    '--learning-rate',
    '0.03',
    ...BACKEND,
  ];
  const result = JSON.parse(output([...args, '--format', 'json'])) as Reproduction;
  expect(Object.keys(result.single_service)).toEqual(['chat/signal', 'chat/viber']);
  for (const run of [result, result.flows_apart])
    expect(Math.min(run.service_full, run.service_reduced)).toBeGreaterThan(0.75);
  expect(output(args)).toMatch(/chat, full, average +99.95%/);
});

it('proposes a group for an application that the catalog lacks, and learns it once it is accepted', () => {
  const orbit = { name: 'play.orbit.example', sizes: [-310, 72, -72, 555, -28, -28, 190], fill: 1 };
  const folder = scratchFolder({ 'a.pcap': capture(orbit, 1, 30), 'b.pcap': capture(KINDS['chat/signal'], 1, 5) });
  const { groups } = JSON.parse(output(['discover', folder, '--format', 'json', ...BACKEND])) as Discovery;
  expect(groups).toMatchObject([{ flows: 30, server_names: [orbit.name] }]);
  const out = scratchFolder();
  const accept = ['--accept', groups[0].id, '--as', 'gaming/orbit', '--domains', 'orbit.example', '--out', out];
  output(['discover', folder, ...accept, '--samples', '20000', ...BACKEND]);
  const use = ['-', '--models', out, '--catalog', join(out, 'catalog.yaml')];
  expect(classify(use, capture(orbit, 2, 1))).toMatchObject([{ application: 'orbit', basis: 'server-name' }]);
  expect(classify([...use, '--hide-names'], capture(orbit, 2, 1))).toMatchObject([
    { application: 'orbit', basis: 'model' },
  ]);
});

it('refuses an application folder whose name is too long for a label', () => {
  const folder = scratchFolder({ [`chat/${'a'.repeat(64)}/1.pcap`]: '' });
  expect(flowsieve(['train', folder, '--out', scratchFolder()]).stderr).toContain('a name of up to 63 characters');
});

it.each([
  [[SAMPLE], 'too little data: training needs a service with 10 labelled flows'],
  [[SAMPLE, '--start', 'scratch'], 'too little data: training needs 2 services with 10 labelled flows each'],
  [[SAMPLE, '--start', 'scratch', '--models', 'models/default'], '--models does not apply to --start scratch'],
  [[SAMPLE, '--models', 'docs'], 'docs/models.json: no such file'],
  [[SAMPLE, '--epochs', '3'], '--epochs does not apply to --representation shape'],
  [['docs'], 'docs: holds no labels.csv'],
])('refuses to train on %j', (args, message) => {
  expect(flowsieve(['train', ...args, '--out', scratchFolder(), ...BACKEND]).stderr).toContain(message);
});
