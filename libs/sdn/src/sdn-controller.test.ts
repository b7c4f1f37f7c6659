import { once } from 'node:events';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import { labelledFlow, service } from '@flowsieve/flow-export/testing';
import fc from 'fast-check';
import { expect, it, onTestFinished } from 'vitest';
import { z } from 'zod';
import { HELLO, match, message, MessageType, readTableReply, unsigned } from './openflow.ts';
import { Forwarding } from './rules.ts';
import { SdnController } from './sdn-controller.ts';
import { sdnSettings } from './settings.ts';

const PATIENCE = { timeout: 10_000 };
const GOTO_TABLE = Buffer.from([0, 1, 0, 8, 1, 0, 0, 0]);
const tableReply = (entries: Buffer) =>
  message(MessageType.multipartReply, Buffer.concat([Buffer.from([0, 1]), Buffer.alloc(6), entries]));
const READY = Buffer.concat([
  HELLO,
  tableReply(Buffer.concat([unsigned(64, 2), Buffer.alloc(46), match([]), GOTO_TABLE])),
]);

/** The switch says this, and then reads nothing. */
async function connectTo(greeting: Buffer, settings: object = {}) {
  const sockets: Socket[] = [];
  const server = createServer({ pauseOnConnect: true }, (socket) => {
    sockets.push(socket.on('error', () => undefined));
    socket.write(greeting);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const openflow = [`town=tcp:127.0.0.1:${(server.address() as AddressInfo).port}`];
  const controller = new SdnController(z.object(sdnSettings).parse({ openflow, ...settings }));
  await controller.start();
  onTestFinished(async () => {
    server.close();
    for (const socket of sockets) socket.destroy();
    await controller.stop();
  });
  return { controller, counters: controller.switches[0].counters };
}

it('keeps rules only while the latest verdict asks for a mark', async () => {
  const { controller, counters } = await connectTo(READY);
  await expect.poll(() => counters.isReady, PATIENCE).toBe(true);
  controller.send([labelledFlow({}, { service: null }), labelledFlow({}, { service: service('web', 0) })]);
  controller.send([labelledFlow({ subscriber: 'township/7' })]);
  expect(counters.addedRules).toBe(0);
  controller.send([labelledFlow({ end: 2 })]);
  controller.send([labelledFlow({ end: 1 }, { service: null })]);
  expect(counters).toMatchObject({ addedRules: 2, removedRules: 0, rules: 2 });
  controller.send([labelledFlow({ end: 3 }, { service: null })]);
  expect(counters).toMatchObject({ addedRules: 2, removedRules: 2, rules: 0 });
});

it('stays bounded behind a switch that has stopped reading', async () => {
  const { controller, counters } = await connectTo(READY, { openflowMaxRules: 2000 });
  await expect.poll(() => counters.isReady, PATIENCE).toBe(true);
  const flows = Array.from({ length: 1001 }, (_, clientPort) => labelledFlow({ clientPort }));
  for (let round = 0; round < 200; round++) controller.send(flows);
  expect(counters).toMatchObject({ rules: 2000, droppedVerdicts: 200 });
  expect(counters.addedRules).toBeLessThan(200_000);
});

it.each([
  [Buffer.from('SSH-2.0-OpenSSH\r\n'), 'not OpenFlow'],
  [Buffer.from([1, 0, 0, 8, 0, 0, 0, 0]), 'does not speak OpenFlow 1.3'],
  [Buffer.concat([HELLO, tableReply(Buffer.alloc(0))]), 'needs an entry of priority 0'],
])('says why a peer gets no rules (%#)', async (greeting, reason) => {
  const { controller, counters } = await connectTo(greeting);
  controller.send([labelledFlow()]);
  await expect.poll(() => counters.lastError, PATIENCE).toContain(reason);
  expect(counters.addedRules).toBe(0);
});

it('reads any damaged table, or refuses it in words', () => {
  const damage = fc.array(fc.tuple(fc.nat(READY.length - HELLO.length - 1), fc.nat(255)));
  fc.assert(
    fc.property(damage, (changes) => {
      const reply = Buffer.from(READY.subarray(HELLO.length));
      for (const [at, byte] of changes) reply[at] = byte;
      try {
        readTableReply(reply).entries.forEach(({ instructions }) => new Forwarding(instructions));
      } catch (error) {
        expect(error).toHaveProperty('name', 'FlowsieveError');
      }
    }),
  );
});
