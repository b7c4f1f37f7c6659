import { hash } from 'node:crypto';
import { QuicVersionNumber } from '@flowsieve/packets';

export interface QuicVersion {
  /** The long-header packet type of an Initial. */
  initialType: number;
  /** In Latin-1. */
  salt: string;
  labels: { key: Buffer; iv: Buffer; headerKey: Buffer };
}

export interface InitialKeys {
  key: Buffer;
  iv: Buffer;
  headerKey: Buffer;
}

const KEY_BYTES = 16;
const IV_BYTES = 12;

/** The input to HMAC for one block of HKDF-Expand-Label (RFC 8446, section 7.1). */
function expandLabel(label: string, length: number): Buffer {
  const text = `tls13 ${label}`;
  return Buffer.from([0, length, text.length, ...Buffer.from(text), 0, 1]);
}

function version(initialType: number, salt: string, prefix: string): QuicVersion {
  const labels = {
    key: expandLabel(`${prefix} key`, KEY_BYTES),
    iv: expandLabel(`${prefix} iv`, IV_BYTES),
    headerKey: expandLabel(`${prefix} hp`, KEY_BYTES),
  };
  return { initialType, salt: Buffer.from(salt, 'hex').toString('latin1'), labels };
}

// The first Buffer that native code makes changes the shape of every Uint8Array, and V8 then throws away all code that
// reads one. This gets it over with before any is compiled.
hash('sha256', '', 'buffer');

const CLIENT_LABEL = expandLabel('client in', 32);

/** RFC 9001, section 5.2, and RFC 9369, section 3. */
export const QUIC_VERSIONS: ReadonlyMap<number, QuicVersion> = new Map([
  [QuicVersionNumber.v1, version(0, '38762cf7f55934b34d179ae6a4c80cadccbb7f0a', 'quic')],
  [QuicVersionNumber.v2, version(1, '0dede3def700a6db819381be6e269dcbf9bd2ed9', 'quicv2')],
]);

const BLOCK_BYTES = 64;
const DIGEST_BYTES = 32;
const INNER_PAD = 0x36;
const OUTER_PAD = 0x5c;
/** A connection id's length is one byte, and the labels are shorter. */
const inner = Buffer.alloc(BLOCK_BYTES + 0xff);
const outer = Buffer.alloc(BLOCK_BYTES + DIGEST_BYTES);

/** Built on HMAC because Node's HKDF cannot expand without extracting again. */
export function clientInitialKeys({ salt, labels }: QuicVersion, connectionId: Buffer): InitialKeys {
  const secret = hmac(hmac(salt, connectionId), CLIENT_LABEL);
  const expand = (label: Buffer, length: number): Buffer => Buffer.from(hmac(secret, label).slice(0, length), 'latin1');
  return {
    key: expand(labels.key, KEY_BYTES),
    iv: expand(labels.iv, IV_BYTES),
    headerKey: expand(labels.headerKey, KEY_BYTES),
  };
}

/**
 * RFC 2104 with SHA-256, for a key of at most one block. Key and result are Latin-1. `createHmac` takes three times as
 * long, most of it to make its objects, and each QUIC flow needs five.
 */
function hmac(key: string, message: Buffer): string {
  for (let index = 0; index < BLOCK_BYTES; index++) {
    const byte = index < key.length ? key.charCodeAt(index) : 0;
    inner[index] = byte ^ INNER_PAD;
    outer[index] = byte ^ OUTER_PAD;
  }
  inner.set(message, BLOCK_BYTES);
  outer.write(hash('sha256', inner.subarray(0, BLOCK_BYTES + message.length), 'binary'), BLOCK_BYTES, 'latin1');
  return hash('sha256', outer, 'binary');
}
