import { createCipheriv, createECDH, type ECDH, hkdfSync, type KeyObject, randomBytes } from 'node:crypto';
import type { FlowReport } from '@flowsieve/flows';
import { type Address, ADDRESS_WORDS, isIpv4 } from '@flowsieve/packets';
import type { Origin } from '@flowsieve/proto/reports';

type Ends = Pick<FlowReport, 'client' | 'clientPort' | 'server' | 'serverPort'>;
type Sealing = Pick<Origin, 'sealingKey' | 'sealingNonce' | 'sealingCheck'>;

interface Secret {
  key: Buffer;
  /** Sent along, so that a wrong key gives no addresses, and not made-up ones. */
  check: Buffer;
}

const KEY_BYTES = 32;
const CURVE = 'prime256v1';
const UNCOMPRESSED_POINT = Buffer.of(4);
export const NONCE_BYTES = 12;
const COUNTER_BYTES = 4;
/** Each report has its own stretch of key stream, so that it can be unsealed after its batch is split. */
const STRIDE_BYTES = 48;
const IPV4_ENDS_BYTES = 12;
const IPV6_ENDS_BYTES = 36;
export const SEALED_LENGTHS = [0, IPV4_ENDS_BYTES, IPV6_ENDS_BYTES];
const CHECK_BYTES = 4;
const IPV4_MARKER = 0xffff;
/** One for each probe that is running. */
const MAX_KEPT_KEYS = 200_000;

/** A probe holds only the operator's public key, so it cannot read what other probes send. */
export class Sealer {
  private readonly ownKey: Buffer;
  private readonly secret: Secret;

  constructor(operatorKey: KeyObject) {
    const { x = '', y = '' } = operatorKey.export({ format: 'jwk' });
    const point = Buffer.concat([UNCOMPRESSED_POINT, Buffer.from(x, 'base64url'), Buffer.from(y, 'base64url')]);
    const exchange = createECDH(CURVE);
    exchange.generateKeys();
    this.ownKey = exchange.getPublicKey(null, 'compressed');
    this.secret = deriveSecret(exchange.computeSecret(point), this.ownKey);
  }

  seal(reports: readonly Ends[]): Sealing & { sealed: Uint8Array[] } {
    const sealingNonce = randomBytes(NONCE_BYTES);
    const stream = keyStream(this.secret.key, sealingNonce, reports.length);
    const view = new DataView(stream.buffer, stream.byteOffset, stream.length);
    const mixIn = (at: number, word: number): number => {
      view.setInt32(at, view.getInt32(at) ^ word);
      return at + 4;
    };
    const sealed = reports.map(({ client, clientPort, server, serverPort }, position) => {
      const start = position * STRIDE_BYTES;
      let at = mixIn(start, (clientPort << 16) | serverPort);
      const first = isIpv4(client, 0) && isIpv4(server, 0) ? ADDRESS_WORDS - 1 : 0;
      for (let word = first; word < ADDRESS_WORDS; word++) at = mixIn(at, client[word]);
      for (let word = first; word < ADDRESS_WORDS; word++) at = mixIn(at, server[word]);
      return stream.subarray(start, at);
    });
    return { sealingKey: this.ownKey, sealingNonce, sealingCheck: this.secret.check, sealed };
  }
}

/** Gives addresses and ports back to the holder of the operator's private key. */
export class Unsealer {
  private readonly exchange: ECDH = createECDH(CURVE);
  private readonly secrets = new Map<string, Secret | undefined>();

  constructor(operatorKey: KeyObject) {
    this.exchange.setPrivateKey(Buffer.from(operatorKey.export({ format: 'jwk' }).d ?? '', 'base64url'));
  }

  /** Undefined unless the batch was sealed to this key. */
  open(
    { sealingKey, sealingNonce, sealingCheck }: Sealing,
    positions: number,
  ): ((sealed: Uint8Array, position: number) => Ends) | undefined {
    const secret = this.secretOf(Buffer.from(sealingKey));
    if (!secret?.check.equals(sealingCheck)) return undefined;
    const stream = keyStream(secret.key, sealingNonce, positions);
    return (sealed, position) => {
      const word = (index: number): number => {
        let value = 0;
        for (let at = 4 * index; at < 4 * index + 4; at++)
          value = (value << 8) | (sealed[at] ^ stream[position * STRIDE_BYTES + at]);
        return value;
      };
      const address = (end: number): Address => {
        const first = 1 + end * ADDRESS_WORDS;
        return sealed.length === IPV4_ENDS_BYTES
          ? [0, 0, IPV4_MARKER, word(1 + end)]
          : [word(first), word(first + 1), word(first + 2), word(first + 3)];
      };
      return { client: address(0), clientPort: word(0) >>> 16, server: address(1), serverPort: word(0) & 0xffff };
    };
  }

  private secretOf(probeKey: Buffer): Secret | undefined {
    const id = probeKey.toString('latin1');
    if (!this.secrets.has(id)) {
      if (this.secrets.size === MAX_KEPT_KEYS) this.secrets.clear();
      this.secrets.set(id, this.derive(probeKey));
    }
    return this.secrets.get(id);
  }

  private derive(probeKey: Buffer): Secret | undefined {
    try {
      return deriveSecret(this.exchange.computeSecret(probeKey), probeKey);
    } catch {
      // No key, or no point of the curve. The counts are still good.
      return undefined;
    }
  }
}

function deriveSecret(shared: Buffer, probeKey: Buffer): Secret {
  const derived = Buffer.from(
    hkdfSync('sha256', shared, probeKey, 'flowsieve.v1.Report.sealed_ends', KEY_BYTES + CHECK_BYTES),
  );
  return { key: derived.subarray(0, KEY_BYTES), check: derived.subarray(KEY_BYTES) };
}

function keyStream(secret: Buffer, nonce: Uint8Array, positions: number): Uint8Array {
  const counter = Buffer.concat([nonce, Buffer.alloc(COUNTER_BYTES)]);
  const stream = createCipheriv('aes-256-ctr', secret, counter).update(Buffer.alloc(positions * STRIDE_BYTES));
  return new Uint8Array(stream.buffer, stream.byteOffset, stream.length);
}
