import { join } from 'node:path';
import { ethernet, ip, pcap, spaced, zeros } from '@flowsieve/packets/testing';
import { expect, onTestFinished, test } from 'vitest';
import { classify, FLOWSIEVE, parseRows, ROOT, type Row, SAMPLE, scratchFolder } from '../cli.ts';
import { Namespace, quietLink } from './network.ts';
import { Program } from './program.ts';

const CLASSIFY = [process.execPath, FLOWSIEVE, 'classify', '--format', 'ndjson', '--interface'];
const REPLAY = 'tcpreplay --quiet --intf1 send --timer nano';
/** Shows the namespace's own interfaces under /sys, as `ip netns exec` and containers do. */
const WITH_SYSFS = ['unshare', '--mount', 'sh', '-c', 'mount -t sysfs sysfs /sys && exec "$@"', 'sh'];

async function startClassify(link: Namespace, options: string[] = []) {
  const program = new Program(link, [...WITH_SYSFS, ...CLASSIFY, 'receive', ...options]);
  onTestFinished(() => void program.stop('SIGKILL'));
  await program.untilCapturing();
  return program;
}

test('a replayed capture gives the flows and labels of the file', async () => {
  const link = quietLink();
  const program = await startClassify(link, ['--buffer-megabytes', '64']);
  link.run(`${REPLAY} --multiplier 4 ${join(ROOT, SAMPLE)}`);
  await program.stop();
  // The models read gaps, which no replay keeps exactly.
  const file = classify([SAMPLE]);
  const keyOf = (row: Row) => [row.protocol, row.client, row.client_port, row.server, row.server_port].join();
  const byRule = new Set(file.filter(({ basis }) => basis !== null && basis !== 'model').map(keyOf));
  const essence = (row: Row) =>
    [keyOf(row), row.packets, row.bytes, row.server_name, byRule.has(keyOf(row)) && [row.service, row.basis]].join();
  expect(byRule.size).toBeGreaterThan(10);
  expect(parseRows(program.stdout).map(essence).sort()).toEqual(file.map(essence).sort());
  expect(program.stderr).toBe('');
});

test('frames that overflow the buffer are counted in a warning', async () => {
  const link = quietLink();
  const program = await startClassify(link, ['--buffer-megabytes', '1']);
  void program.stop('SIGSTOP');
  link.run(`${REPLAY} --topspeed --loop 5 ${join(ROOT, SAMPLE)}`);
  void program.stop('SIGCONT');
  await program.stop();
  expect(program.stderr).toMatch(/warning: \d+ frames were dropped; raise --buffer-megabytes/);
});

test('an interface that vanishes ends the capture with an error, and the flows so far', async () => {
  const link = quietLink();
  const program = await startClassify(link, ['--buffer-megabytes', '64']);
  link.run(`${REPLAY} --topspeed ${join(ROOT, SAMPLE)}; sleep 0.2; ip link delete send`);
  expect(await program.ended).toBe(1);
  expect(program.stderr).toContain('cannot capture on receive');
  expect(parseRows(program.stdout)).toHaveLength(classify([SAMPLE]).length);
});

test('a bridge shows what is sent to the gateway, and not what it switches within the home', async () => {
  const link = new Namespace();
  link.run(`ip link add receive address 02:00:00:00:00:01 up type bridge
    ip link add port up master receive type veth peer name send; ip link set send up`);
  const program = await startClassify(link);
  await program.until('the port is up', () => link.run('bridge link').includes('state forwarding'));
  const frames = ['2001:db8::1', 'fd00::3'].map((target, index) => {
    const frame = ethernet(ip('fd00::2', target, 253, zeros(100)));
    frame.write(`02000000000${index + 1}020000000009`, 'hex');
    return frame;
  });
  link.run(`${REPLAY} ${join(scratchFolder({ file: pcap(spaced(frames)) }), 'file')}`);
  await program.stop();
  const rows = parseRows(program.stdout).filter(({ client }) => client === 'fd00::2');
  expect(rows.map(({ server }) => server)).toEqual(['2001:db8::1']);
});

test.each([
  ['there is no such interface', [], 'missing'],
  ['the interface is down', [], 'send'],
  ['it needs the capability CAP_NET_RAW', ['--bounding-set', '-net_raw'], 'receive'],
])('says that %s', async (cause, limits, name) => {
  const link = quietLink();
  link.run('ip link set send down');
  const program = new Program(link, [...limits, ...CLASSIFY, name]);
  expect(await program.ended).toBe(1);
  expect(program.stderr).toContain(`cannot capture on ${name}: ${cause}`);
});
