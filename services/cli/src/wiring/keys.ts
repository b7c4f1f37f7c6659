import { createPrivateKey, createPublicKey, type KeyObject } from 'node:crypto';
import { FlowsieveError, readSecret } from '@flowsieve/errors';

const MIN_CLUSTER_KEY_CHARACTERS = 32;

export function readClusterKey(path: string): Promise<Buffer> {
  return readSecret(path, (text) => {
    if (text.length >= MIN_CLUSTER_KEY_CHARACTERS) return Buffer.from(text);
    throw new FlowsieveError(
      'bad-input',
      `${text.length} characters, and a cluster key needs ${MIN_CLUSTER_KEY_CHARACTERS}`,
    );
  });
}

export function readProbeKey(path: string): Promise<KeyObject> {
  return readKey(path, createPrivateKey, 'ed25519', 'an Ed25519 private key');
}

export function readAddressKey(path: string): Promise<KeyObject> {
  return readKey(path, createPrivateKey, 'prime256v1', 'a P-256 private key');
}

export function readSealingKey(path: string): Promise<KeyObject> {
  return readKey(path, createPublicKey, 'prime256v1', 'a P-256 public key or certificate');
}

function readKey(
  path: string,
  create: (pem: string) => KeyObject,
  curve: string,
  expected: string,
): Promise<KeyObject> {
  return readSecret(path, (pem) => {
    try {
      const key = create(pem);
      const actual = key.asymmetricKeyDetails?.namedCurve ?? key.asymmetricKeyType;
      if (actual !== curve) throw new Error(`it is ${String(actual)}`);
      return key;
    } catch (error) {
      throw new FlowsieveError('bad-input', `expected ${expected} in PEM form`, error);
    }
  });
}
