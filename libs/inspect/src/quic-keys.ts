import { createHash, createHmac } from 'node:crypto';

export interface QuicVersion {
  /** The long-header packet type of an Initial. */
  initialType: number;
  salt: Buffer;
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
  return { initialType, salt: Buffer.from(salt, 'hex'), labels };
}

// The first Buffer that native code makes changes the shape of every Uint8Array, and V8 then throws away all code that
// reads one. This gets it over with before any is compiled.
createHash('sha256').digest();

const CLIENT_LABEL = expandLabel('client in', 32);

/** RFC 9001, section 5.2, and RFC 9369, section 3. */
export const QUIC_VERSIONS: ReadonlyMap<number, QuicVersion> = new Map([
  [0x00000001, version(0, '38762cf7f55934b34d179ae6a4c80cadccbb7f0a', 'quic')],
  [0x6b3343cf, version(1, '0dede3def700a6db819381be6e269dcbf9bd2ed9', 'quicv2')],
]);

/** Built on HMAC because Node's HKDF cannot expand without extracting again. */
export function clientInitialKeys({ salt, labels }: QuicVersion, connectionId: Buffer): InitialKeys {
  const secret = hmac(hmac(salt, connectionId), CLIENT_LABEL);
  return {
    key: hmac(secret, labels.key).subarray(0, KEY_BYTES),
    iv: hmac(secret, labels.iv).subarray(0, IV_BYTES),
    headerKey: hmac(secret, labels.headerKey).subarray(0, KEY_BYTES),
  };
}

function hmac(key: Buffer, message: Buffer): Buffer {
  return createHmac('sha256', key).update(message).digest();
}
