import { createECDH, createPrivateKey, createPublicKey } from 'node:crypto';

// The fixtures' keys, made from constants so that no key file is kept.
const PKCS8_ED25519 = Buffer.from('302e020100300506032b657004220420', 'hex');
const curve = createECDH('prime256v1');
curve.setPrivateKey(Buffer.alloc(32, 2));
const [d, x, y] = [curve.getPrivateKey(), curve.getPublicKey().subarray(1, 33), curve.getPublicKey().subarray(33)].map(
  (bytes) => bytes.toString('base64url'),
);

export const PROBE = {
  id: 'gateway',
  key: createPrivateKey({ key: Buffer.concat([PKCS8_ED25519, Buffer.alloc(32, 1)]), format: 'der', type: 'pkcs8' }),
};
export const PROBES = new Map([[PROBE.id, { scope: 'town', publicKey: createPublicKey(PROBE.key) }]]);
export const ADDRESS_KEY = createPrivateKey({ key: { kty: 'EC', crv: 'P-256', d, x, y }, format: 'jwk' });
export const CLUSTER_KEY = Buffer.alloc(32, 3);
