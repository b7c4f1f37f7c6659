import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createWriteStream, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { listenForDatagrams } from '@flowsieve/flow-export/testing';
import { bytes, Conversation, pcap, spaced, u16 } from '@flowsieve/packets/testing';
import { expect, onTestFinished, test } from 'vitest';
import { classify, FLOWSIEVE, flowsieve, output, ROOT, SAMPLE, scratchFolder } from './cli.ts';
import { ServiceProcess } from './servers/service.ts';

const SOON = { timeout: 60_000, interval: 300 };
const PCAP_HEADER_BYTES = 24;

async function up(...flags: string[]): Promise<ServiceProcess> {
  const process = new ServiceProcess('up', flags);
  onTestFinished(async () => {
    await process.stop('SIGKILL');
  });
  return process.start();
}

/** Bytes by the first column. */
function usage({ address }: ServiceProcess, by: string): Record<string, number> {
  const csv = output(['usage', `--by=${by}`, '--from=2000-01', '--format=csv', `--server=${address}`]);
  const [header, ...rows] = csv
    .trim()
    .split('\n')
    .map((line) => line.split(','));
  const bytesOf = (row: string[]) =>
    Number(row[header.indexOf('bytes_up')]) + Number(row[header.indexOf('bytes_down')]);
  return Object.fromEntries(rows.map((row) => [row[0] || 'unknown', bytesOf(row)]));
}

test('up counts a file as classify does, once, and keeps it across a restart', async () => {
  const flags = [
    `--state-dir=${scratchFolder()}`,
    `--file=${join(ROOT, SAMPLE)}`,
    '--usage-retention-months=120',
    '--name-sensitive',
  ];
  expect(await (await up(...flags, '--once')).ended).toBe(0);
  const second = await up(...flags);
  await expect.poll(() => second.metric('flowsieve_usage_reports_total{outcome="duplicate"'), SOON).toBe(38);

  const expected: Record<string, number> = {};
  for (const { service, bytes } of classify([SAMPLE])) {
    expected[service ?? 'unknown'] = (expected[service ?? 'unknown'] ?? 0) + bytes;
  }
  expect(usage(second, 'service')).toEqual(expected);
  expect(await second.metric('flowsieve_model_checks_total')).toBeGreaterThan(5);
  expect(await second.stop()).toBe(0);
});

test('up sends a collector all of a file, however low the rate', async () => {
  const { target, datagrams, close } = await listenForDatagrams();
  onTestFinished(close);
  const flags = [`--state-dir=${scratchFolder()}`, `--file=${join(ROOT, SAMPLE)}`, `--netflow=${target}`];
  const service = await up(...flags, '--export-rate=4', '--once');
  expect(await service.ended).toBe(0);
  const sent = Buffer.concat(datagrams);
  const pairs = classify([SAMPLE]).map(({ client_port, server_port }) => bytes(u16(client_port), u16(server_port)));
  expect(pairs.filter((ports) => !sent.includes(ports))).toEqual([]);
  // More than a stop's 2 seconds would have sent.
  expect(datagrams.length).toBeGreaterThan(12);
});

test('watch shows a pipe’s verdicts under the subscribers of a file that changes', async () => {
  const folder = scratchFolder({ 'homes.csv': 'subscriber,prefix\nana,100.64.0.1\n' });
  const [homes, pipe] = [join(folder, 'homes.csv'), join(folder, 'pipe')];
  execFileSync('mkfifo', [pipe]);
  const writer = createWriteStream(pipe);
  const service = await up(`--state-dir=${folder}`, `--file=${pipe}`, `--subscriber-file=${homes}`);
  const watch = spawn(process.execPath, [FLOWSIEVE, 'watch', '--format=ndjson', `--server=${service.address}`]);
  let lines = '';
  watch.stdout.on('data', (chunk: Buffer) => (lines += chunk.toString()));
  await once(watch.stderr, 'data');
  const request = (port: number): Buffer => {
    const web = new Conversation('100.64.0.1', port, '203.0.113.9', 80);
    return pcap(
      spaced([...web.handshake(), web.up('GET / HTTP/1.1\r\nHost: www.netflix.com\r\n\r\n')], Date.now() * 1000),
    );
  };
  const replace = (text: string): void => {
    writeFileSync(`${homes}.new`, text);
    renameSync(`${homes}.new`, homes);
  };

  writer.write(request(40001));
  await expect.poll(() => lines, SOON).toContain('local/ana');
  expect(JSON.parse(lines)).toMatchObject({
    kind: 'early',
    service: 'video-streaming',
    application: 'netflix',
    dscp: 26,
  });
  replace('subscriber,prefix\nbo,not an address\n');
  await expect.poll(() => service.log, SOON).toContain('line 2: prefix');
  replace('subscriber,prefix\nbo,100.64.0.1\n');
  await expect.poll(() => service.log, SOON).toContain('read the subscriber file again');
  writer.end(request(40002).subarray(PCAP_HEADER_BYTES));
  await expect.poll(() => Object.keys(usage(service, 'subscriber')).sort(), SOON).toEqual(['local/ana', 'local/bo']);

  watch.kill('SIGINT');
  expect(await once(watch, 'close')).toEqual([0, null]);
  expect(await service.stop()).toBe(0);
});

test('capture stops on SIGTERM while its pipe has no writer', async () => {
  const folder = scratchFolder();
  execFileSync('mkfifo', [join(folder, 'pipe')]);
  const flags = [`--file=${join(folder, 'pipe')}`, `--state-dir=${folder}`, '--sflow=127.0.0.1:6343'];
  const capture = await new ServiceProcess('capture', flags).start();
  expect((await capture.get('/readyz')).status).toBe(200);
  expect(await capture.stop()).toBe(0);
});

test('capture tells of an sFlow collector that refuses', async () => {
  const source = [`--file=${SAMPLE}`, '--paced', '--loop', `--state-dir=${scratchFolder()}`];
  const capture = await new ServiceProcess('capture', [...source, '--sflow=127.0.0.1:1', '--sflow-sampling=1']).start();
  await expect
    .poll(async () => (await capture.get('/metrics')).text(), { timeout: 30_000 })
    .toMatch(/^flowsieve_export_errors_total\{protocol="sflow".* [1-9]/m);
  expect(await capture.stop()).toBe(0);
  expect(capture.log).toContain('could not send to 127.0.0.1:1');
});

test.each([
  [[], 'give --interface or --file'],
  [[`--file=${SAMPLE}`], 'nothing to do'],
  [['--file=-', '--loop'], 'need a regular file'],
  [[`--file=${SAMPLE}`, '--sflow=127.0.0.1:6343', '--shard=1/2'], 'needs --subscriber-by'],
  [[`--file=${SAMPLE}`, '--kafka-brokers=127.0.0.1:1'], 'needs --probe-id'],
])('capture %j is refused', (flags, cause) => {
  const { status, stderr } = flowsieve(['serve', 'capture', '--metrics-listen=127.0.0.1:0', ...flags]);
  expect(stderr).toContain(cause);
  expect(status).toBe(2);
});

test('check-backend names the device, and can insist on a GPU', () => {
  expect(JSON.parse(output(['check-backend', '--backend=wasm']))).toEqual({ backend: 'wasm', device: 'cpu' });
  expect(flowsieve(['check-backend', '--backend=wasm', '--require-gpu']).status).toBe(1);
});
