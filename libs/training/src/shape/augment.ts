// Shows a window as another network, path or client version would have carried it.
import type { PacketWindow } from '@flowsieve/flows';
import { FULL_PACKET_BYTES } from '@flowsieve/models';
import type { Random } from '../random.ts';
import { MAX_PAYLOAD_BYTES, type Step, toTrace, toWindow, type Trace } from './trace.ts';

/** Ethernet with and without timestamps, IPv6, PPPoE and common tunnels. */
const COMMON_SEGMENT_BYTES = [1460, 1448, 1440, 1428, 1412, 1400, 1388, 1360];
const BACK_TO_BACK_MICROSECONDS = 75;
/** What a browser pads a classic ClientHello to. */
const PADDED_HELLO_BYTES = 517;
/** An ML-KEM-768 ciphertext. */
const SERVER_KEY_SHARE_BYTES = 1088;
const SHORTEST_CUT = 4;

export function variedWindow(window: PacketWindow, rows: number, random: Random): PacketWindow {
  const trace = toTrace(window);
  augment(trace, rows, random);
  return toWindow(trace);
}

/** Edits `trace`. `rows` is how many packets the model will read. */
export function augment(trace: Trace, rows: number, random: Random): void {
  if (trace.offset > 0 && trace.steps.length > rows) trace.steps.splice(0, random.below(trace.steps.length - rows + 1));
  // Some windows keep their exact sizes, which identify a device better than anything else.
  if (random.chance(0.9)) {
    if (trace.isUdp) varyDatagramSize(trace, random);
    else varySegments(trace, random);
    if (random.chance(0.3)) jitterSizes(trace, random);
    if (random.chance(0.3)) loseAndReorder(trace, random);
  }
  trace.steps.length = Math.min(trace.steps.length, 2 * rows);
  const roundTrip = random.factor(0.7);
  for (const step of trace.steps) step.gap *= roundTrip * random.factor(0.3);
  cut(trace, rows, random);
}

function varyDatagramSize({ steps, offset }: Trace, random: Random): void {
  const largest = Math.max(...steps.map(({ size }) => size));
  const mayBeQuic = largest >= FULL_PACKET_BYTES && (offset > 0 || steps[0].size >= FULL_PACKET_BYTES);
  if (!mayBeQuic || random.chance(0.5)) return;
  const change = FULL_PACKET_BYTES + random.below(200) - largest;
  for (const step of steps) if (step.size >= largest - 30) step.size += change;
}

/** Joins segments into messages, and splits those again at another size or with another ClientHello. */
function varySegments(trace: Trace, random: Random): void {
  const changesSize = random.chance(0.5);
  const changesHello = looksLikeTls(trace) && random.chance(0.3);
  if (!changesSize && !changesHello) return;
  const own = [false, true].map((fromServer) => segmentSizeOf(trace.steps, fromServer));
  const messages: Step[] = [];
  let continues = false;
  for (const step of trace.steps) {
    const last = messages.at(-1);
    if (continues && last?.fromServer === step.fromServer) last.size += step.size;
    else messages.push({ ...step });
    continues = step.size === own[Number(step.fromServer)];
  }
  if (changesHello && messages.length > 1) varyHello(messages[0], messages[1], random);
  const other = random.chance(0.7) ? random.pick(COMMON_SEGMENT_BYTES) : FULL_PACKET_BYTES + random.below(261);
  trace.steps = [];
  for (const { size, fromServer, gap } of messages) {
    const limit = changesSize ? other : own[Number(fromServer)];
    for (let sent = 0; sent < size; sent += limit) {
      const wait = sent === 0 ? gap : BACK_TO_BACK_MICROSECONDS * random.factor(1.5);
      trace.steps.push({ size: Math.min(limit, size - sent), fromServer, gap: wait });
    }
  }
}

function segmentSizeOf(steps: Step[], fromServer: boolean): number {
  const largest = Math.max(...steps.map((step) => (step.fromServer === fromServer ? step.size : 0)));
  return largest >= FULL_PACKET_BYTES ? largest : MAX_PAYLOAD_BYTES;
}

function looksLikeTls({ steps, offset }: Trace): boolean {
  if (offset > 0 || steps.length < 4 || steps[0].fromServer || steps[0].size < 150) return false;
  return steps[1].fromServer || (steps[0].size >= FULL_PACKET_BYTES && steps[2].fromServer);
}

function varyHello(hello: Step, reply: Step, random: Random): void {
  if (random.chance(0.3)) {
    // Post-quantum, which the server may or may not accept.
    if (hello.size < FULL_PACKET_BYTES && random.chance(0.5)) reply.size += SERVER_KEY_SHARE_BYTES;
    hello.size = 1700 + random.below(500);
  } else {
    hello.size = random.chance(0.3) ? PADDED_HELLO_BYTES : 180 + random.below(570);
  }
}

function jitterSizes({ steps }: Trace, random: Random): void {
  for (const step of steps) if (step.size < FULL_PACKET_BYTES && random.chance(0.5)) step.size *= random.factor(0.1);
}

function loseAndReorder(trace: Trace, random: Random): void {
  const steps = (trace.steps = trace.steps.filter((_, index) => index === 0 || random.chance(0.9)));
  for (let index = 1; index + 1 < steps.length; index++) {
    if (!random.chance(0.1)) continue;
    const [first, second] = [steps[index], steps[index + 1]];
    steps[index] = { ...second, gap: first.gap };
    steps[index + 1] = { ...first, gap: second.gap };
  }
}

/** As when the deadline comes early, or the capture starts late. */
function cut(trace: Trace, rows: number, random: Random): void {
  const { steps } = trace;
  if (steps.length > SHORTEST_CUT && random.chance(0.2)) {
    steps.length = SHORTEST_CUT + random.below(Math.min(steps.length, rows) - SHORTEST_CUT + 1);
  }
  if (trace.offset > 0 && random.chance(0.3)) trace.offset = 0;
  if (!trace.atOpening || !random.chance(0.1)) return;
  trace.atOpening = false;
  if (steps.length > 2 * SHORTEST_CUT && random.chance(0.5)) {
    steps.splice(0, 1 + random.below(Math.min(steps.length - SHORTEST_CUT, 12) - 1));
  }
}
