// The service model alone, on one core: from windows to logits, with the writing of each matrix.
import { fileURLToPath } from 'node:url';
import { CaptureFlows, type PacketWindow } from '@flowsieve/flows';
import { Classifier, isUsable, loadBackend, readModelSet, SERVICE_SIDE } from '@flowsieve/models';
import { fileSource } from '@flowsieve/packets';

const BATCH = 4096;
const ROUNDS = 21;

/** Matrices a second: for the windows of these captures as they are, and for those that fill all their rows. */
export async function serviceModelRates(captures: string[]): Promise<{ all: number; full: number }> {
  const { representation, service } = await readModelSet(fileURLToPath(new URL('../models/default', import.meta.url)));
  const classifier = new Classifier(await loadBackend('wasm'), representation, service);
  const reader = new CaptureFlows({});
  const windows: PacketWindow[] = [];
  for (const capture of captures) {
    await reader.read(await fileSource(capture), (reports) => {
      for (const report of reports) windows.push(...report.windows.filter(isUsable));
    });
  }
  const rateOf = (samples: PacketWindow[]): number => {
    if (samples.length === 0) return NaN;
    const stride = Math.max(1, samples.length / BATCH);
    const batch = Array.from({ length: BATCH }, (_, index) => samples[Math.floor(index * stride) % samples.length]);
    const seconds = Array.from({ length: ROUNDS }, () => {
      const before = process.cpuUsage();
      classifier.run(batch);
      const { user, system } = process.cpuUsage(before);
      return (user + system) / 1e6;
    });
    return Math.round(BATCH / seconds.sort((a, b) => a - b)[ROUNDS >> 1]);
  };
  return { all: rateOf(windows), full: rateOf(windows.filter(({ packets }) => packets.length >= SERVICE_SIDE)) };
}
