import { join } from 'node:path';
import { address, labelledFlow, service } from '@flowsieve/flow-export/testing';
import { SdnController, sdnSettings } from '@flowsieve/sdn';
import { expect, it, onTestFinished } from 'vitest';
import { z } from 'zod';
import { scratchFolder } from '../cli.ts';
import { PATIENCE, run, startDaemon } from './daemons.ts';
import { inside, startSwitch } from './switch.ts';

function makeNamespace(role: string) {
  const name = `flowsieve-${role}-${process.pid}`;
  run('ip', 'netns', 'add', name);
  onTestFinished(() => void run('ip', 'netns', 'delete', name));
  return name;
}

async function startController(settings: object) {
  const controller = new SdnController(z.object(sdnSettings).parse(settings));
  await controller.start();
  onTestFinished(() => controller.stop());
  return { controller, counters: controller.switches[0].counters };
}

it('marks both directions of a flow, over IPv4 and IPv6, and forwards as before', async () => {
  const folder = scratchFolder();
  const middle = makeNamespace('switch');
  const { target, vsctl, rules } = await startSwitch(folder, middle);
  const hosts = [1, 2].map((number) => {
    const name = makeNamespace(`host${number}`);
    run('ip', '-n', name, 'link', 'add', 'eth0', 'type', 'veth', 'peer', `port${number}`, 'netns', middle);
    run('ip', '-n', name, 'address', 'add', `192.0.2.${number}/24`, 'dev', 'eth0');
    run('ip', '-n', name, 'address', 'add', `2001:db8::${number}/64`, 'dev', 'eth0', 'nodad');
    run('ip', '-n', name, 'link', 'set', 'eth0', 'up');
    run('ip', '-n', middle, 'link', 'set', `port${number}`, 'up');
    vsctl('add-port', 'br0', `port${number}`);
    return name;
  });
  const listeners = await Promise.all(
    hosts.map((name) =>
      startDaemon([...inside(name), 'tcpdump', '-lnvi', 'eth0', '-Qin', '--immediate-mode', 'udp'], folder),
    ),
  );
  for (const listener of listeners) await expect.poll(() => listener.output(), PATIENCE).toContain('listening');

  /** The DSCP with which a datagram from one host reaches the other. */
  async function arrivingDscp(from: 0 | 1, prefix: string, clientPort = 5000) {
    const listener = listeners[1 - from];
    const before = listener.output().length;
    const ports = [clientPort, 3478];
    const script = `const socket = dgram.createSocket('udp${prefix.includes(':') ? 6 : 4}').bind(${ports[from]});
      socket.send('x', ${ports[1 - from]}, '${prefix}${2 - from}', () => socket.close());`;
    run('ip', 'netns', 'exec', hosts[from], process.execPath, '--eval', script);
    await expect.poll(() => listener.output().slice(before), PATIENCE).toContain('length 1');
    return Number(/(?:tos|class) (0x\w+)/.exec(listener.output().slice(before))?.[1] ?? 0) >> 2;
  }

  const { controller } = await startController({ openflow: [`town=${target}`] });
  const overIpv6 = { client: address('2001:db8::1'), server: address('2001:db8::2') };
  controller.send([labelledFlow({ kind: 'early' }), labelledFlow(overIpv6)]);
  await expect.poll(rules, PATIENCE).toHaveLength(4);
  for (const prefix of ['192.0.2.', '2001:db8::']) {
    expect([await arrivingDscp(0, prefix), await arrivingDscp(1, prefix)]).toEqual([34, 34]);
  }
  expect(await arrivingDscp(0, '192.0.2.', 5001)).toBe(0);

  controller.send([labelledFlow({}, { service: service('gaming', 32) }), labelledFlow({ ...overIpv6, kind: 'final' })]);
  await expect.poll(() => arrivingDscp(0, '192.0.2.'), PATIENCE).toBe(32);
  await expect.poll(() => arrivingDscp(0, '2001:db8::'), PATIENCE).toBe(0);
  expect(rules()).toHaveLength(2);

  await controller.stop();
  expect(rules()).toEqual([]);
  await expect.poll(() => arrivingDscp(0, '192.0.2.'), PATIENCE).toBe(0);
});

it("follows the operator's pipeline, and adds nothing where that could change forwarding", async () => {
  const { target, ofctl, rules } = await startSwitch(scratchFolder());
  ofctl('add-flow', 'priority=0,actions=output:9,goto_table:5');
  const { controller, counters } = await startController({
    openflow: [`town/7=${target}`],
    openflowQueue: ['calls=3'],
  });
  controller.send([
    labelledFlow({ protocol: 6 }),
    labelledFlow({ protocol: 50 }),
    labelledFlow({ subscriber: 'town/70' }),
    labelledFlow({ subscriber: null }),
  ]);
  await expect.poll(rules, PATIENCE).toHaveLength(4);
  for (const rule of rules()) {
    expect(rule).toMatch(
      /idle_timeout=120, .*priority=1,.* actions=set_field:34->ip_dscp,set_queue:3,output:9,goto_table:5$/,
    );
  }
  expect(counters).toMatchObject({ addedRules: 4, errors: 0 });

  ofctl('add-flow', 'priority=0,udp,actions=drop');
  await expect.poll(rules, PATIENCE).toEqual([]);
  expect(counters.isReady).toBe(false);
  expect(counters.lastError).toContain('no other entry');
  expect(ofctl('dump-flows').match(/priority=0/g)).toHaveLength(2);
});

it('fills a switch to the limit, and again after its restart', async () => {
  const { target, rules, restart } = await startSwitch(scratchFolder());
  const { controller, counters } = await startController({ openflow: [`town=${target}`] });
  controller.send(Array.from({ length: 10_500 }, (_, clientPort) => labelledFlow({ clientPort })));
  await expect.poll(() => rules().length, PATIENCE).toBe(20_000);
  expect(counters).toMatchObject({ rules: 20_000, droppedVerdicts: 500, errors: 0 });
  await restart();
  await expect.poll(() => rules().length, PATIENCE).toBe(20_000);
});

it('connects over mutual TLS, and only to a switch that its authority vouches for', async () => {
  const folder = scratchFolder();
  const [own, ofSwitch] = ['own', 'switch'].map((name) => {
    const [key, cert] = [join(folder, `${name}.key`), join(folder, `${name}.pem`)];
    const subject = ['-subj', `/CN=${name}`, '-addext', 'subjectAltName=IP:127.0.0.1'];
    run('openssl', 'req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-keyout', key, '-out', cert, ...subject);
    return { key, cert };
  });
  const { vsctl, rules, log } = await startSwitch(folder);
  vsctl('set-ssl', ofSwitch.key, ofSwitch.cert, own.cert, '--', 'set-controller', 'br0', 'pssl:0:127.0.0.1');
  await expect.poll(log, PATIENCE).toContain('listening on port');
  const port = /listening on port (\d+)/.exec(log())?.[1];
  const settings = {
    openflow: [`town=ssl:127.0.0.1:${String(port)}`],
    openflowCertFile: own.cert,
    openflowKeyFile: own.key,
  };

  const { counters } = await startController({ ...settings, openflowCaFile: own.cert });
  await expect.poll(() => counters.lastError, PATIENCE).toMatch(/certificate/);
  const { controller } = await startController({ ...settings, openflowCaFile: ofSwitch.cert });
  controller.send([labelledFlow()]);
  await expect.poll(rules, PATIENCE).toHaveLength(2);
});
