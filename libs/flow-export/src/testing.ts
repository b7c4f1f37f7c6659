// Builds labelled flows for tests and benchmarks.
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import type { Service } from '@flowsieve/catalog';
import type { FlowReport } from '@flowsieve/flows';
import type { LabelledFlow } from '@flowsieve/models';
import { type Address, addressAt, parsePrefix } from '@flowsieve/packets';
import { TEST_EPOCH } from '@flowsieve/packets/testing';

export function address(text: string): Address {
  return addressAt(parsePrefix(text)?.words ?? new Int32Array(), 0);
}

export function service(id: string, dscp: number, sensitive: boolean = false): Service {
  return { id, class: 'entertainment', dscp, sensitive, needs: { delayMs: 100, jitterMs: 10, lossPercent: 1 } };
}

const CALLS = service('calls', 34);
const REPORT = {
  kind: 'periodic',
  endReason: null,
  subscriber: 'town/7',
  protocol: 17,
  client: address('192.0.2.1'),
  clientPort: 5000,
  server: address('192.0.2.2'),
  serverPort: 3478,
  clientIsHome: true,
  start: TEST_EPOCH,
  countedFrom: TEST_EPOCH + 1_000_000,
  end: TEST_EPOCH + 61_000_000,
  packetsUp: 10,
  packetsDown: 20,
  bytesUp: 1000,
  bytesDown: 20_000,
  appliedDscp: null,
} satisfies Partial<FlowReport>;

/** A minute of a call, but for what is given. */
export function labelledFlow(report: Partial<FlowReport> = {}, label: Partial<LabelledFlow> = {}): LabelledFlow {
  const basis = { confidence: 1, basis: 'protocol', applicationBasis: 'protocol' } as const;
  return { report: { ...REPORT, ...report } as FlowReport, service: CALLS, application: 'zoom', ...basis, ...label };
}

/** A collector on loopback that keeps what it gets. */
export async function listenForDatagrams(): Promise<{ target: string; datagrams: Buffer[]; close: () => void }> {
  const datagrams: Buffer[] = [];
  const closing = new AbortController();
  const socket = createSocket({ type: 'udp4', recvBufferSize: 8 << 20, signal: closing.signal }).bind(0, '127.0.0.1');
  await once(socket, 'listening');
  socket.on('message', (datagram) => datagrams.push(datagram));
  return { target: `127.0.0.1:${socket.address().port}`, datagrams, close: closing.abort.bind(closing) };
}
