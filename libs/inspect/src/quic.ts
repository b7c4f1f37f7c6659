import { createCipheriv, createDecipheriv } from 'node:crypto';
import { INCOMPLETE, type NameSearch } from './name-search.ts';
import { clientInitialKeys, type InitialKeys, QUIC_VERSIONS, type QuicVersion } from './quic-keys.ts';
import { Reassembly } from './reassembly.ts';
import { findNameInHello } from './tls.ts';

// RFC 9000, sections 17.2 and 19, and RFC 9001, section 5.4.
const LONG_HEADER = 0x80;
const CONNECTION_ID_LENGTH = 5;
const SAMPLE_OFFSET = 4;
const SAMPLE_BYTES = 16;
const TAG_BYTES = 16;
const FrameType = { padding: 0, ping: 1, ack: 2, ackWithEcn: 3, crypto: 6 } as const;

/** The version of the Initial packet that starts here, if one does. */
export function initialVersion(bytes: Buffer, start: number, end: number): QuicVersion | undefined {
  if ((bytes[start] & LONG_HEADER) === 0 || start + CONNECTION_ID_LENGTH >= end) return undefined;
  const version = QUIC_VERSIONS.get(bytes.readUInt32BE(start + 1));
  return version?.initialType === ((bytes[start] >> 4) & 3) ? version : undefined;
}

/** Reads variable-length integers (RFC 9000, section 16). Past the end they are NaN, which fails every bound. */
class VarintReader {
  readonly bytes: Buffer;
  at: number;

  constructor(bytes: Buffer, at: number) {
    this.bytes = bytes;
    this.at = at;
  }

  read(): number {
    const size = 1 << (this.bytes[this.at] >> 6);
    if (!(this.at + size <= this.bytes.length)) return (this.at = NaN);
    let value = this.bytes[this.at++] & 0x3f;
    for (let count = 1; count < size; count++) value = value * 256 + this.bytes[this.at++];
    return value;
  }
}

/** Collects a ClientHello from the Initial packets of one client. */
export class QuicHello {
  readonly reassembly = new Reassembly();
  private keys: InitialKeys | undefined;

  /** Takes one datagram, which may hold several packets. */
  add(datagram: Buffer): NameSearch {
    for (let rest = datagram; ;) {
      const version = initialVersion(rest, 0, rest.length);
      if (!version) break;
      const connectionIdEnd = CONNECTION_ID_LENGTH + 1 + rest[CONNECTION_ID_LENGTH];
      const header = new VarintReader(rest, connectionIdEnd + 1 + rest[connectionIdEnd]);
      const tokenLength = header.read();
      header.at += tokenLength;
      const length = header.read();
      if (!(header.at + length <= rest.length && length >= SAMPLE_OFFSET + SAMPLE_BYTES)) break;
      const packet = rest.subarray(0, header.at + length);
      // Keys come from the first connection id and outlive a change of id. Only a Retry replaces them.
      let frames = this.keys && decrypt(packet, header.at, this.keys);
      if (!frames) {
        const keys = clientInitialKeys(version, rest.subarray(CONNECTION_ID_LENGTH + 1, connectionIdEnd));
        frames = decrypt(packet, header.at, keys);
        if (frames) this.keys = keys;
      }
      if (frames) this.readFrames(frames);
      rest = rest.subarray(packet.length);
    }
    const hello = this.reassembly.contiguousFrom(0);
    return hello.length === 0 ? INCOMPLETE : findNameInHello(hello, 0, hello.length);
  }

  private readFrames(frames: Buffer): void {
    const reader = new VarintReader(frames, 0);
    while (reader.at < frames.length) {
      const type = frames[reader.at++];
      if (type === FrameType.padding || type === FrameType.ping) continue;
      if (type === FrameType.crypto) {
        const offset = reader.read();
        const length = reader.read();
        if (!(reader.at + length <= frames.length)) return;
        this.reassembly.add(offset, frames.subarray(reader.at, reader.at + length));
        reader.at += length;
      } else if (type === FrameType.ack || type === FrameType.ackWithEcn) {
        reader.read(); // largest acknowledged
        reader.read(); // delay
        let fields = 1 + 2 * reader.read() + (type === FrameType.ackWithEcn ? 3 : 0);
        while (fields-- > 0 && reader.at < frames.length) reader.read();
      } else {
        return;
      }
    }
  }
}

/** The frames of an Initial packet, or undefined if these are not its keys. */
function decrypt(packet: Buffer, numberAt: number, keys: InitialKeys): Buffer | undefined {
  const sample = packet.subarray(numberAt + SAMPLE_OFFSET, numberAt + SAMPLE_OFFSET + SAMPLE_BYTES);
  const mask = createCipheriv('aes-128-ecb', keys.headerKey, null).update(sample);
  const firstByte = packet[0] ^ (mask[0] & 0x0f);
  const numberBytes = (firstByte & 3) + 1;
  const header = Buffer.from(packet.subarray(0, numberAt + numberBytes));
  const nonce = Buffer.from(keys.iv);
  header[0] = firstByte;
  for (let index = 0; index < numberBytes; index++) {
    header[numberAt + index] ^= mask[1 + index];
    nonce[nonce.length - numberBytes + index] ^= header[numberAt + index];
  }
  const decipher = createDecipheriv('aes-128-gcm', keys.key, nonce);
  decipher.setAAD(header).setAuthTag(packet.subarray(-TAG_BYTES));
  const frames = decipher.update(packet.subarray(header.length, -TAG_BYTES));
  try {
    decipher.final();
    return frames;
  } catch {
    return undefined;
  }
}
