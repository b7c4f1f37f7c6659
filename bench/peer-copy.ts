import { writeFile } from 'node:fs/promises';
import { CaptureFlows } from '@flowsieve/flows';
import {
  CaptureReader,
  fileSource,
  IpProtocol,
  Packet,
  PacketDecoder,
  pcapFileHeader,
  pcapRecord,
} from '@flowsieve/packets';

const DNS_PORT = 53;
const QUIC_LONG_HEADER = 0x80;
const flows = new CaptureFlows({});
const reader = new CaptureReader();

/**
 * Copies a capture for nDPI. It skips packets that a snap length has cut, so those are padded with zeros.
 * It cannot be told to ignore names, so `hideNames` takes them out and leaves addresses and sizes.
 */
export async function copyForPeer(capture: string, copy: string, hideNames: boolean): Promise<void> {
  const names = hideNames ? await namesIn(capture) : [];
  const decoder = new PacketDecoder();
  const packet = new Packet();
  const parts: Buffer[] = [];
  await reader.read(await fileSource(capture), (frame) => {
    if (parts.length === 0) parts.push(pcapFileHeader(frame.linkType));
    if (!decoder.decode(frame, packet)) return;
    if (hideNames && [packet.sourcePort, packet.destinationPort].includes(DNS_PORT)) return;
    if (hideNames) overwriteNames(packet, names);
    parts.push(pcapRecord(frame.time, Buffer.concat([frame.bytes.subarray(frame.start, frame.end)], frame.wireLength)));
  });
  await writeFile(copy, parts);
}

/** The longest first, since one name may end in another. */
async function namesIn(capture: string): Promise<string[]> {
  const names = new Set<string>();
  await flows.read(await fileSource(capture), (reports) => {
    for (const { serverName } of reports) if (serverName) names.add(serverName);
  });
  return [...names].sort((a, b) => b.length - a.length);
}

function overwriteNames(packet: Packet, names: string[]): void {
  const payload = packet.bytes.subarray(packet.payloadStart, packet.capturedEnd);
  for (const name of names) {
    for (let at = payload.indexOf(name); at >= 0; at = payload.indexOf(name, at + 1))
      payload.fill('x', at, at + name.length);
  }
  // One changed byte of a QUIC Initial makes it fail to decrypt.
  const mayBeInitial =
    packet.protocol === IpProtocol.udp && packet.destinationPort === 443 && payload[0] & QUIC_LONG_HEADER;
  if (mayBeInitial) payload[payload.length >> 3] ^= 0xff;
}
