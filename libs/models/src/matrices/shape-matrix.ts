import { GAP_CODES, gapCode, gapOfCode, isFromServer, MAX_PACKET_SIZE, packetSize, type PacketWindow } from '@flowsieve/flows';
import type { Representation } from './representation.ts';
const LOG = Float32Array.from({ length: 65536 }, (_, i) => Math.log1p(i));
const GAP = Float32Array.from({ length: GAP_CODES }, (_, c) => (Math.log10(gapOfCode(c) / 1e6 + 1e-4) + 2.5) / 1.5);
const WAVE = Float32Array.from({ length: (MAX_PACKET_SIZE + 1) * 6 }, (_, i) => { const z = Math.floor(i / 6); const k = i % 6; return z >= 1200 ? 0 : Math.sin((2 * Math.PI * z) / [16, 64, 256][k >> 1] + (k & 1) * Math.PI / 2); });
export const shapeMatrices: Representation<PacketWindow> = {
  inputShape: (side) => [1, side, side],
  samplesOf: (report) => report.windows.filter((w) => w.packets.length >= (w.offset === 0 ? 2 : 20)),
  write(w, side, m, at) {
    m.fill(0, at, at + side * side);
    let cu = 0, cd = 0, bu = 0, pu = -1, pd = -1, last = -1;
    for (let i = 0; i < Math.min(side, w.packets.length); i++, at += side) {
      const p = w.packets[i], z = packetSize(p), d = isFromServer(p) ? 1 : 0;
      bu = d === last ? bu + z : z; const prev = d ? pd : pu;
      if (d) { cd += z; pd = z; } else { cu += z; pu = z; }
      m[at] = 1 - 2 * d; m[at + 1 + d] = LOG[z] / 2 - 2; m[at + 3 + d] = z / 750; m[at + 5] = z >= 1200 ? 1 : 0; m[at + 6] = GAP[i ? gapCode(p) : 0];
      m[at + 7] = d === last ? 0 : 1; m[at + 8] = LOG[bu] / 2 - 3; m[at + 9] = LOG[cu] / 2 - 3; m[at + 10] = LOG[cd] / 4 - 1.5; m[at + 11] = z === prev ? 1 : 0; m[at + 12] = w.isUdp ? -1 : 1; m[at + 13] = w.atOpening ? 1 : 0;
      for (let k = 0; k < 6; k++) m[at + 14 + k] = WAVE[z * 6 + k];
      last = d;
    }
  },
};
