import { createHash } from 'node:crypto';
import { cpSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { listenForDatagrams } from '@flowsieve/flow-export/testing';
import { IpProtocol } from '@flowsieve/packets';
import { Conversation, ethernet, ip, pcap, spaced, udp, zeros } from '@flowsieve/packets/testing';
import { describe, expect, it, onTestFinished } from 'vitest';
import { classify, flowsieve, FLOWSIEVE, ROOT, type Row, SAMPLE, scratchFolder } from '../cli.ts';
import { PATIENCE, run, startCollector, startDaemon } from './daemons.ts';
import { startSwitch } from './switch.ts';

const EXAMPLES = join(ROOT, 'examples/collectors');
const OLD_START = Date.UTC(2009, 1, 13, 23, 31, 30, 123) * 1000;
const DAY = 86_400e6;

/** Old, on VLANs, over IPv4 and IPv6, and longer than NetFlow's clock can count. */
function awkwardCapture(flows: number) {
  const frames = Array.from({ length: flows }, (_, index) => {
    const [client, server] = index % 3 === 0 ? ['fd00::5', '2001:db8::9'] : ['192.168.1.5', '203.0.113.9'];
    const talk = new Conversation(client, 10_000 + index, server, 80);
    const request = `GET / HTTP/1.1\r\nHost: ${['www.netflix.com', 'example.org'][index % 2]}\r\n\r\n`;
    const packets = [...talk.handshake(), talk.up(request), talk.down(zeros(index % 1000))];
    return spaced(
      packets.map((packet) => ethernet(packet, 1 + (index % 5))),
      OLD_START + Math.floor((4 * index) / flows) * 40 * DAY + index * 1000,
    );
  });
  return join(scratchFolder({ 'old.pcap': pcap(frames.flat(), 1) }), 'old.pcap');
}

const nameOf = (row: Row) => [row.service ?? 'unknown', row.application ?? []].flat().join('/');
const idOf = (name: string) => (name === 'unknown' ? 0 : createHash('sha256').update(name).digest().readUInt32BE(0));

function totals(records: [key: unknown, packets: unknown, bytes: unknown][]) {
  const sums: Partial<Record<string, number[]>> = {};
  for (const [key, packets, bytes] of records) {
    const [earlierPackets, earlierBytes] = sums[String(key)] ?? [0, 0];
    sums[String(key)] = [earlierPackets + Number(packets), earlierBytes + Number(bytes)];
  }
  return sums;
}

const totalsBy = (rows: Row[], keyOf: (row: Row) => unknown) =>
  totals(rows.map((row) => [keyOf(row), row.packets, row.bytes]));

function nfdump(folder: string, ...fields: string[]) {
  const text = run('env', 'TZ=UTC', 'nfdump', '-R', folder, '-q', '-N', '-6', '-o', `fmt:${fields.join('|')}`);
  return text
    .trim()
    .split('\n')
    .map((line) => line.split('|').map((cell) => cell.trim()));
}

/** With the example's settings, but for the port and a shorter wait. */
async function startPmacct(daemon: string, outputFile: string) {
  const folder = scratchFolder();
  cpSync(EXAMPLES, folder, { recursive: true });
  const collector = await startCollector((port) => {
    const settings = readFileSync(join(folder, `${daemon}.conf`), 'utf8');
    writeFileSync(
      join(folder, 'test.conf'),
      settings.replace(/_port: \d+/, `_port: ${port}`).replace('time: 60', 'time: 1'),
    );
    return [daemon, '-f', 'test.conf'];
  }, folder);
  await expect.poll(() => collector.output(), PATIENCE).toContain('waiting for');
  const path = join(folder, outputFile);
  const records = () =>
    (existsSync(path) ? readFileSync(path, 'utf8').split('\n') : [''])
      .slice(0, -1)
      .map((line) => JSON.parse(line) as Record<string, unknown>);
  return { port: collector.port, records };
}

describe.each(['ipfix', 'netflow'])('--%s', (protocol) => {
  it('gives nfcapd the counts, names and times that classify prints', async () => {
    const folder = scratchFolder();
    const nfcapd = await startCollector((port) => [join(EXAMPLES, 'nfcapd.sh'), '.', String(port)], folder);
    const target = `127.0.0.1:${nfcapd.port}${protocol === 'ipfix' ? '/nfdump' : ''}`;
    const rows = classify([SAMPLE, awkwardCapture(3000), '--name-sensitive', `--${protocol}`, target]);
    await nfcapd.stop();

    expect(nfcapd.output()).toContain('Sequence Errors: 0, Bad Packets: 0');
    const records = nfdump(folder, '%nbnam', '%ts', '%te', '%pkt', '%byt');
    // nfdump shows "name/description".
    const received = records.map(([name, start, end, packets, bytes]): [string, string, string] => [
      `${name.replace(/\/[^/]*$/, '')} ${start} ${end}`,
      packets,
      bytes,
    ]);
    const inMilliseconds = (time: string) => time.replace('T', ' ').slice(0, 23);
    expect(totals(received)).toEqual(
      totalsBy(rows, (row) => `${nameOf(row)} ${inMilliseconds(row.start)} ${inMilliseconds(row.end)}`),
    );
  });

  it('gives pmacct the counts, names and subscribers that classify prints', async () => {
    const { port, records } = await startPmacct('nfacctd', 'flows.json');
    const args = [SAMPLE, awkwardCapture(3000), '--name-sensitive', `--${protocol}`, `127.0.0.1:${port}`];
    const rows = classify(args);
    const received = (keyOf: (record: Record<string, unknown>) => unknown) => () =>
      totals(records().map((record) => [keyOf(record), record.packets, record.bytes]));

    await expect
      .poll(
        received(({ application, service, subscriber }) => [application, service, subscriber]),
        PATIENCE,
      )
      .toEqual(totalsBy(rows, (row) => [nameOf(row), row.service ?? 'unknown', row.subscriber]));
    expect(received((record) => record.class)()).toEqual(totalsBy(rows, nameOf));
  });
});

describe('--sflow', () => {
  it('gives sfacctd every packet at 1 in 1, tagged with its application', async () => {
    const { port, records } = await startPmacct('sfacctd', 'samples.json');
    const sflow = ['--sflow', `127.0.0.1:${port}`, '--sflow-sampling=1', '--name-sensitive'];
    const rows = classify([SAMPLE, awkwardCapture(300), ...sflow]);
    await expect
      .poll(() => totals(records().map(({ tag, packets, bytes }) => [tag, packets, bytes])), PATIENCE)
      .toEqual(totalsBy(rows, (row) => idOf(nameOf(row))));
    expect(records().find(({ tag }) => tag === idOf('video-streaming/netflix'))).toMatchObject({
      tag2: idOf('video-streaming'),
      tos: 26 << 2,
    });
  });

  it('lets sfcapd estimate the packets from a sample', async () => {
    const folder = scratchFolder();
    const sfcapd = await startCollector((port) => ['sfcapd', '-w', '.', '-b', '127.0.0.1', '-p', String(port)], folder);
    classify([awkwardCapture(4000), '--sflow', `127.0.0.1:${sfcapd.port}`, '--sflow-sampling=10']);
    await sfcapd.stop();
    const estimate = nfdump(folder, '%pkt').reduce((sum, [packets]) => sum + Number(packets), 0);
    // Seven standard deviations.
    expect(Math.abs(estimate - 20_000)).toBeLessThan(3000);
  });
});

it.each([
  ['ipfix', '', 'cflow', 'cflow.appl_name'],
  ['ipfix', '/nfdump', 'cflow', 'cflow.appl_name'],
  ['netflow', '', 'cflow', 'cflow.appl_name'],
  ['sflow', '', 'sflow', 'tcp.dstport'],
])('tshark finds nothing wrong in --%s%s, and no sensitive name', async (protocol, suffix, dissector, field) => {
  const { target, datagrams, close } = await listenForDatagrams();
  onTestFinished(close);
  const args = [SAMPLE, awkwardCapture(300), `--${protocol}=${target}${suffix}`];
  if (protocol === 'sflow') args.push('--sflow-sampling=1');
  const command = await startDaemon([process.execPath, FLOWSIEVE, 'classify', ...args], ROOT);
  await expect.poll(() => command.output(), PATIENCE).toContain('Frames left out');

  const frames = datagrams.map((datagram) => ip('127.0.0.1', '127.0.0.1', IpProtocol.udp, udp(9, 9999, datagram)));
  const file = join(scratchFolder({ 'export.pcap': pcap(spaced(frames)) }), 'export.pcap');
  const tshark = (...more: string[]) => run('tshark', '-r', file, '-d', `udp.port==9999,${dissector}`, ...more);
  expect(tshark('-Y', '_ws.malformed || _ws.expert.severity == error')).toBe('');
  if (protocol === 'ipfix' && !suffix) expect(tshark('-Y', 'cflow.unexpected_sequence_number')).toBe('');
  const values = tshark('-T', 'fields', '-e', field);
  expect(values).toContain(protocol === 'sflow' ? '443' : 'video-streaming/netflix');
  if (protocol !== 'sflow') expect(values).toContain('private');
  expect(Buffer.concat(datagrams).toString('latin1')).not.toMatch(/camera|ring|Host:/i);
  expect(Math.max(...datagrams.map(({ length }) => length))).toBeLessThan(1400);
});

it('says so when no collector listens, and still prints the flows', async () => {
  const nfcapd = await startCollector((port) => [join(EXAMPLES, 'nfcapd.sh'), '.', String(port)], scratchFolder());
  await nfcapd.stop();
  const { status, stdout, stderr } = flowsieve(['classify', SAMPLE, '--ipfix', `127.0.0.1:${nfcapd.port}`]);
  expect(stdout).toContain('netflix');
  expect(stderr).toContain('nothing listens on that port');
  expect(status).toBe(1);
});

describe('flowsieve up', () => {
  const up = (...args: string[]) =>
    startDaemon(
      [process.execPath, FLOWSIEVE, 'up', '--file', SAMPLE, '--state-dir', scratchFolder(), ...ANY_PORTS, ...args],
      ROOT,
    );
  const ANY_PORTS = ['--listen=127.0.0.1:0', '--metrics-listen=127.0.0.1:0'];
  const sum = (records: Record<string, unknown>[]) => totals(records.map(({ packets, bytes }) => [0, packets, bytes]));

  it('gives each collector what classify counts, beside a collector that is down and a switch that is silent', async () => {
    const folder = scratchFolder();
    const nfcapd = await startCollector((port) => [join(EXAMPLES, 'nfcapd.sh'), '.', String(port)], folder);
    const [nfacctd, sfacctd] = [
      await startPmacct('nfacctd', 'flows.json'),
      await startPmacct('sfacctd', 'samples.json'),
    ];
    const silent = createServer({ pauseOnConnect: true }).listen(join(scratchFolder(), 'switch')).unref();
    const down = await listenForDatagrams();
    down.close();
    const command = await up(
      ...['--once', '--name-sensitive', '--ipfix', `127.0.0.1:${nfcapd.port}/nfdump,${down.target}`],
      ...['--netflow', `127.0.0.1:${nfacctd.port}`, '--sflow', `127.0.0.1:${sfacctd.port}`, '--sflow-sampling=1'],
      ...['--openflow', `local=unix:${silent.address() as string}`],
    );
    expect(await command.ended, command.output()).toBe(0);
    await nfcapd.stop();

    const rows = classify([SAMPLE]);
    const expected = totalsBy(rows, nameOf);
    const names = nfdump(folder, '%nbnam', '%pkt', '%byt');
    expect(totals(names.map(([name, packets, bytes]) => [name.replace(/\/[^/]*$/, ''), packets, bytes]))).toEqual(
      expected,
    );
    await expect
      .poll(
        () => totals(nfacctd.records().map(({ application, packets, bytes }) => [application, packets, bytes])),
        PATIENCE,
      )
      .toEqual(expected);
    expect(nfacctd.records()[0].subscriber).toBe('local');
    await expect.poll(() => sum(sfacctd.records()), PATIENCE).toEqual(totalsBy(rows, () => 0));
    expect(sfacctd.records().map(({ tag }) => tag)).toContain(idOf('video-streaming/netflix'));
  });

  it('gives a switch rules while flows last, and takes them back as it stops', async () => {
    const { target, rules } = await startSwitch(scratchFolder());
    const command = await up('--paced', '--loop', '--openflow', `local=${target}`);
    await expect.poll(() => rules().join('\n'), PATIENCE).toMatch(/nw_src=192\.168\..*set_field:26->ip_dscp,NORMAL/);
    await command.stop();
    expect(rules()).toEqual([]);
  });
});
