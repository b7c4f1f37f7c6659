import { createHash, createHmac, type KeyObject, sign, timingSafeEqual, verify } from 'node:crypto';
import type { Message } from '@flowsieve/bus';
import { SignedMessage } from '@flowsieve/proto/reports';
import { decodeOrRefuse, Refusal } from './refusal.ts';

/** Leaves room under Kafka's default limit of 1 MiB. */
export const MAX_MESSAGE_BYTES = 768 << 10;
const CLUSTER = '';

export interface ProbeIdentity {
  id: string;
  key: KeyObject;
}

export type Probes = ReadonlyMap<string, { scope: string; publicKey: KeyObject }>;

export function signAsProbe(topic: string, payload: Uint8Array, { id, key }: ProbeIdentity): Message {
  return wrap(topic, { signer: id, signature: sign(null, probeDigest(topic, id, payload), key), payload });
}

export function verifyProbe(message: Message, probes: Probes): { probe: string; scope: string; payload: Uint8Array } {
  const { signer, signature, payload } = unwrap(message);
  const registered = probes.get(signer);
  if (!registered)
    throw new Refusal('unknown-probe', `no probe is registered as ${JSON.stringify(signer.slice(0, 80))}`);
  if (!verify(null, probeDigest(message.topic, signer, payload), registered.publicKey, signature)) {
    throw new Refusal('bad-signature', `not signed with the key of probe ${signer}`);
  }
  return { probe: signer, scope: registered.scope, payload };
}

export function signAsCluster(topic: string, payload: Uint8Array, key: Buffer): Message {
  return wrap(topic, { signer: CLUSTER, signature: clusterSignature(topic, payload, key), payload });
}

export function verifyCluster(message: Message, key: Buffer): Uint8Array {
  const { signature, payload } = unwrap(message);
  const expected = clusterSignature(message.topic, payload, key);
  if (signature.length === expected.length && timingSafeEqual(signature, expected)) return payload;
  throw new Refusal('bad-signature', "not signed with this service's cluster key");
}

function probeDigest(topic: string, signer: string, payload: Uint8Array): Buffer {
  return createHash('sha256').update(`${topic}\0${signer}\0`).update(payload).digest();
}

function clusterSignature(topic: string, payload: Uint8Array, key: Buffer): Buffer {
  return createHmac('sha256', key).update(`${topic}\0${CLUSTER}\0`).update(payload).digest();
}

function wrap(topic: string, signed: SignedMessage): Message {
  const bytes = SignedMessage.encode(signed).finish();
  return { topic, value: Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length) };
}

function unwrap({ value }: Message): SignedMessage {
  if (value.length <= MAX_MESSAGE_BYTES) return decodeOrRefuse(SignedMessage, value);
  throw new Refusal('too-large', `${value.length} bytes, and the limit is ${MAX_MESSAGE_BYTES}`);
}
