// Builds handshakes and DNS answers for tests.
import { createCipheriv } from 'node:crypto';
import { addressBytes, type Bytes, bytes, u16, u32, zeros } from '@flowsieve/packets/testing';
import { clientInitialKeys, QUIC_VERSIONS } from './quic-keys.ts';

const sized = (content: Bytes): Buffer => bytes(u16(content.length), content);

/** A handshake message whose name comes after `padding` bytes of another extension. */
export function clientHello(name: string, padding: number = 0, otherExtension: number = 21): Buffer {
  const extensions = bytes(u16(otherExtension), sized(zeros(padding)), u16(0), sized(sized(bytes([0], sized(name)))));
  const body = bytes(u16(0x0303), zeros(32), [0], sized(u16(0x1301)), [1, 0], sized(extensions));
  return bytes([1, 0], sized(body));
}

export function tlsRecords(message: Buffer, recordBytes: number = 16_384): Buffer {
  return bytes(...pieces(message, recordBytes).map((piece) => bytes([22, 3, 1], sized(piece))));
}

export function pieces(whole: Buffer, size: number): Buffer[] {
  return Array.from({ length: Math.ceil(whole.length / size) }, (_, index) =>
    whole.subarray(index * size, (index + 1) * size),
  );
}

export function cryptoFrame(offset: number, data: Buffer): Buffer {
  return bytes([6], u16(0x4000 | offset), u16(0x4000 | data.length), data);
}

/** A client's Initial packet, protected with the keys of `keyId`. */
export function quicInitial(
  versionNumber: number,
  frames: Buffer,
  keyId: string,
  connectionId: string = keyId,
): Buffer {
  const version = QUIC_VERSIONS.get(versionNumber);
  if (!version) throw new RangeError(`no QUIC version ${versionNumber}`);
  const { key, iv, headerKey } = clientInitialKeys(version, bytes(keyId));
  const padded = bytes(frames, zeros(20));
  // No source connection id, no token, and a one-byte packet number of 0.
  const header = bytes(
    [0xc0 | (version.initialType << 4)],
    u32(versionNumber),
    [connectionId.length],
    connectionId,
    [0, 0],
    u16(0x4000 | (1 + padded.length + 16)),
    [0],
  );
  const cipher = createCipheriv('aes-128-gcm', key, iv).setAAD(header);
  const sealed = bytes(cipher.update(padded), cipher.final(), cipher.getAuthTag());
  const mask = createCipheriv('aes-128-ecb', headerKey, null).update(sealed.subarray(3, 19));
  header[0] ^= mask[0] & 0x0f;
  header[header.length - 1] ^= mask[1];
  return bytes(header, sealed);
}

/** A response to `names[0]`, with a CNAME to each further name, and then the address. */
export function dnsResponse(names: string[], address: string): Buffer {
  const encode = (name: string): Buffer => bytes(...name.split('.').map((label) => bytes([label.length], label)), [0]);
  const record = (type: number, data: Bytes): Buffer => bytes([0xc0, 12], u16(type), u16(1), u32(60), sized(data));
  const type = address.includes(':') ? 28 : 1;
  const header = bytes(u16(7), u16(0x8180), u16(1), u16(names.length), zeros(4));
  const aliases = names.slice(1).map((alias) => record(5, encode(alias)));
  return bytes(header, encode(names[0]), u16(type), u16(1), ...aliases, record(type, addressBytes(address)));
}

/** An HTTPS record for netflix.com (RFC 9460). */
export function httpsResponse(ipv4Hints: string[], ipv6Hints: string[]): Buffer {
  const hints = (key: number, addresses: string[]): Buffer => bytes(u16(key), sized(addresses.flatMap(addressBytes)));
  const data = bytes(u16(1), [0], u16(1), sized('\x02h2'), hints(4, ipv4Hints), hints(6, ipv6Hints));
  const question = bytes(u16(7), u16(0x8180), u16(1), u16(1), zeros(4), '\x07netflix\x03com\x00', u16(65), u16(1));
  return bytes(question, [0xc0, 12], u16(65), u16(1), u32(60), sized(data));
}
