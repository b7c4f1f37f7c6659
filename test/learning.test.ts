// One `flowsieve up` throughout, fed through a pipe. Each test goes on from the one before.
import { execFileSync } from 'node:child_process';
import { type FileHandle, mkdtemp, open, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Discovery } from '@flowsieve/discovery';
import { LinkType, pcapFileHeader, pcapRecord } from '@flowsieve/packets';
import { Conversation, spaced, TEST_EPOCH } from '@flowsieve/packets/testing';
import { Application, CatalogServiceService } from '@flowsieve/proto/catalog';
import { ModelServiceService } from '@flowsieve/proto/models';
import { TrainerServiceService } from '@flowsieve/proto/trainer';
import { UsageServiceService } from '@flowsieve/proto/usage';
import { RpcClient } from '@flowsieve/rpc';
import { afterAll, beforeAll, expect, it, vi } from 'vitest';
import { flowsieve, output } from './cli.ts';
import { flowsOf, type Kind } from './made-up-traffic.ts';
import { ServiceProcess } from './servers/service.ts';

const PATIENCE = { timeout: 400_000, interval: 250 };
vi.setConfig({ testTimeout: 600_000, hookTimeout: 600_000 });

const ORBIT = { name: 'play.orbit.example', sizes: [-310, 72, -72, 555, -28, -28, 190], fill: 1 };
const NETFLIX = { name: 'www.netflix.com', sizes: [-1400, -1400, -1400, 200, -1400], fill: 2 };
const CAMPUS = { name: 'campus.example', sizes: [-45, 980, 980, -133, 640, -45], fill: 3 };
/** As with Encrypted Client Hello. */
const hidden = (kind: Kind) => ({ ...kind, name: 'cloudflare-ech.com' });
const FLOWS_FOR_A_CHECK = 400;

let folder: string;
let pipe: FileHandle;
let up: ServiceProcess;
let api: RpcClient;
let replays = 0;

beforeAll(async () => {
  folder = await mkdtemp(join(tmpdir(), 'flowsieve-test-'));
  const path = join(folder, 'traffic');
  execFileSync('mkfifo', [path]);
  pipe = await open(path, 'r+');
  await pipe.appendFile(pcapFileHeader(LinkType.raw));
  const training = `--train-check-seconds 0.5 --train-samples 20000 --train-min-flows ${FLOWS_FOR_A_CHECK}`.split(' ');
  up = await new ServiceProcess('up', ['--file', path, '--state-dir', folder, ...training]).start();
  api = new RpcClient({ address: up.address });
});

afterAll(async () => {
  api.close();
  await pipe.close();
  await up.stop();
  await rm(folder, { recursive: true });
});

/** Another flow's packets then move the clock on, until these flows have ended. */
async function replay(kind: Kind, flows: number) {
  const start = TEST_EPOCH + ++replays * 3600e6;
  const [tick] = new Conversation('192.168.2.1', 50_000, '198.51.100.1', 9).handshake();
  const frames = [
    ...spaced(flowsOf(kind, replays, flows, { client: `192.168.1.${replays}`, closes: true }), start),
    ...Array.from({ length: 8 }, (_, index) => ({ time: start + 100e6 + index * 50e6, frame: tick })),
  ];
  const counted = () => up.metric('flowsieve_traffic_flows_total');
  const before = await counted();
  await pipe.appendFile(Buffer.concat(frames.map(({ time, frame }) => pcapRecord(time, frame))));
  await expect.poll(counted, PATIENCE).toBeGreaterThanOrEqual(before + flows);
}

/** Of 20 flows with no name. */
async function recognised(kind: Kind, service: string, application: string) {
  const metric = `flowsieve_traffic_flows_total{service="${service}",application="${application}"}`;
  const count = () => up.metric(metric).catch(() => 0);
  const before = await count();
  await replay(hidden(kind), 20);
  return (await count()) - before;
}

const state = () => api.calls(TrainerServiceService).getTrainer({});
const promoted = async () => (await api.calls(ModelServiceService).listModels({})).promotedVersion;
const cli = (...args: string[]) => output([...args, '--server', up.address]);

async function runAfter(cause: () => Promise<unknown>) {
  const { length } = (await state()).runs;
  await cause();
  await expect.poll(async () => (await state()).runs.length, PATIENCE).toBeGreaterThan(length);
  return (await state()).runs[0];
}

async function untilServed(version: number, service: string) {
  for (const model of ['service', service])
    await expect.poll(() => up.log, PATIENCE).toContain(`"version":${version},"model":"${model}"`);
}

it('says when it has too little data', async () => {
  await replay(NETFLIX, 40);
  await expect.poll(state, PATIENCE).toMatchObject({ labels: [{ flows: 40 }] });
  expect(cli('trainer', 'run')).toMatch(/request +too-little-data .*8 flows were held out, and it takes 10/);
  expect(await promoted()).toBe(1);
});

it('learns an application from its new rule, unattended, and then knows it with no name', async () => {
  expect(await recognised(ORBIT, 'gaming', 'orbit')).toBe(0);
  const application = Application.create({ id: 'gaming/orbit', domains: ['orbit.example'] });
  const { revision } = await api.calls(CatalogServiceService).createApplication({ application, restore: false });
  await expect.poll(() => up.metric('flowsieve_catalog_revision'), PATIENCE).toBe(revision);
  const run = await runAfter(() => replay(ORBIT, 50));
  expect(run).toMatchObject({ trigger: 'new-label', outcome: 'promoted', oldVersion: 1, newVersion: 2 });
  await untilServed(2, 'gaming');
  expect(await recognised(ORBIT, 'gaming', 'orbit')).toBeGreaterThanOrEqual(18);
});

it("takes no label from a model's answers", async () => {
  expect((await state()).labels).toEqual([
    { label: 'gaming/orbit', flows: 50, subscribers: 1 },
    { label: 'video-streaming/netflix', flows: 40, subscribers: 1 },
  ]);
});

it('groups unknown flows, and learns an accepted group as a new service', async () => {
  await replay(CAMPUS, 45);
  const { groups } = JSON.parse(cli('discover', '--format', 'json')) as Discovery;
  expect(groups[0]).toMatchObject({ flows: 45, subscribers: 1, shape: { transport: 'tcp' }, server_names: [] });
  expect(groups[0].shape.packet_sizes).toContain(-133);
  const wrong = flowsieve(['discover', '--accept', '00000000', '--as', 'typo/typo', '--server', up.address]);
  expect(wrong.stderr).toBe('flowsieve: the latest list has no group "00000000"\n');
  const run = await runAfter(() =>
    Promise.resolve(cli('discover', '--accept', groups[0].id, '--as', 'e-learning/campus')),
  );
  expect(run).toMatchObject({ trigger: 'accepted-group', outcome: 'promoted', newVersion: 3 });
  await untilServed(3, 'e-learning');
  expect(await recognised(CAMPUS, 'e-learning', 'campus')).toBeGreaterThanOrEqual(18);
});

it('trains when accuracy drops, and refuses a model that is worse', async () => {
  // As long as Orbit's own name, so that nothing in the sizes tells the two apart.
  const run = await runAfter(() => replay({ ...ORBIT, name: 'www123.netflix.com' }, FLOWS_FOR_A_CHECK));
  expect(run).toMatchObject({ trigger: 'accuracy', outcome: 'refused', newVersion: 0 });
  expect(run.reason).toContain('gaming is much worse');
  expect(await up.metric('flowsieve_trainer_runs_total{outcome="refused"}')).toBe(1);
  expect(await promoted()).toBe(3);
});

it('outlives a run that dies', async () => {
  const run = await runAfter(async () => {
    for await (const { progress } of api.calls(TrainerServiceService).train({})) if (progress?.fraction) break;
    process.kill(Number(/.*"worker":(\d+)/s.exec(up.log)?.[1]), 'SIGKILL');
  });
  expect(run).toMatchObject({ outcome: 'failed', reason: 'the worker ended with SIGKILL, as when memory runs out' });
  expect(await promoted()).toBe(3);
});

it('refuses a corrupt model, and goes on serving', async () => {
  const registry = api.calls(ModelServiceService);
  const { manifest, weights } = await registry.downloadModels({ version: 3 });
  weights[1000] ^= 1;
  await expect(registry.uploadModels({ manifest, weights, note: '' })).rejects.toThrow('damaged');
  expect(await recognised(ORBIT, 'gaming', 'orbit')).toBeGreaterThanOrEqual(18);
});

it('rolls back', async () => {
  cli('models', 'rollback');
  await expect.poll(() => up.metric('flowsieve_model_version'), PATIENCE).toBe(2);
});

it('forgets a subscriber who opts out', async () => {
  await api.calls(UsageServiceService).setOptOut({ subscriber: 'local', optedOut: true });
  await expect.poll(state, PATIENCE).toMatchObject({ labels: [], unknownFlows: 0 });
});
