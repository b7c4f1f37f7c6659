import { Frame, LinkType, Packet, PacketDecoder } from '@flowsieve/packets';
import { bytes, Conversation, zeros } from '@flowsieve/packets/testing';
import { expect, it, onTestFinished } from 'vitest';
import { labelledFlow, listenForDatagrams } from '../testing.ts';
import { SflowExporter } from './sflow-exporter.ts';

function decoded(ip: Buffer) {
  const frame = Object.assign(new Frame(bytes(ip, zeros(64))), { end: ip.length, linkType: LinkType.raw });
  const packet = new Packet();
  new PacketDecoder().decode(frame, packet);
  return packet;
}

const PACKET = decoded(new Conversation('192.0.2.1', 5000, '192.0.2.2', 3478).datagramUp('a secret'));

async function startSampler(sflowSampling: number) {
  const { target, datagrams, close } = await listenForDatagrams();
  onTestFinished(close);
  const sampler = new SflowExporter({ sflow: [target], sflowSampling, nameSensitive: false });
  await sampler.start();
  onTestFinished(() => sampler.stop());
  const samples = () =>
    datagrams.flatMap((datagram) => {
      const size = (datagram.length - 28) / datagram.readUInt32BE(24);
      return Array.from({ length: datagram.readUInt32BE(24) }, (_, index) => {
        const sample = datagram.subarray(28 + index * size, 28 + (index + 1) * size);
        const header = sample.subarray(64, 64 + sample.readUInt32BE(60));
        return { pool: sample.readUInt32BE(20), header, isTagged: sample.readUInt32BE(size - 12) !== 0 };
      });
    });
  return { sampler, samples, counters: sampler.collectors[0].counters };
}

it('samples at random gaps with the mean that was asked for', async () => {
  const { sampler, samples, counters } = await startSampler(1000);
  for (let count = 0; count < 500_000; count++) sampler.packet(0, PACKET, true, false);
  await sampler.stop();
  await expect.poll(() => samples().length).toBe(counters.sentRecords);
  // Each bound is over six standard deviations away.
  expect(Math.abs(samples().length - 500)).toBeLessThan(140);
  const gaps = samples().map(({ pool }, index, all) => pool - (index > 0 ? all[index - 1].pool : 0));
  expect(Math.abs(gaps.filter((gap) => gap < 693).length / gaps.length - 0.5)).toBeLessThan(0.16);
});

it("gives samples their flow's label and no payload, and never the label of the slot's earlier flow", async () => {
  const { sampler, samples } = await startSampler(1);
  const [early, final] = [labelledFlow({ kind: 'early' }), labelledFlow({ kind: 'final' })];
  sampler.packet(7, PACKET, true, false);
  sampler.packet(7, PACKET, true, true);
  sampler.report(7, early.report);
  sampler.send([early]);
  sampler.packet(7, PACKET, true, false);
  sampler.report(7, final.report);
  sampler.packet(7, PACKET, true, false);
  sampler.send([final]);
  await expect
    .poll(() => samples().map(({ header, isTagged }) => [header.length, header[1] >> 2, isTagged]), { timeout: 20_000 })
    .toEqual([
      [28, 34, true],
      [28, 34, true],
      [28, 0, false],
    ]);
});
