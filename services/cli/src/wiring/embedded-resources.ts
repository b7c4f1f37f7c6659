import { createPublicKey, generateKeyPairSync, type KeyObject, randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { MemoryBus } from '@flowsieve/bus';
import { openEmbedded } from '@flowsieve/database';
import { RpcClient } from '@flowsieve/rpc';
import type { Host, Resources } from '@flowsieve/runtime';
import type * as z from 'zod';
import { readAddressKey, readProbeKey } from './keys.ts';
import { openServer } from './open-server.ts';
import type { serverSettings } from './resource-settings.ts';
import { BUILT_IN } from './resources.ts';

const CLUSTER_KEY_BYTES = 32;

interface Embedding {
  directory: string;
  probeId: string;
  server: z.output<typeof serverSettings>;
}

/** What `up` gives its services in place of Kafka, PostgreSQL and an operator's keys. */
export async function openEmbeddedResources(
  embedding: Embedding,
  host: Host,
): Promise<{ resources: Resources & { bus: MemoryBus }; probeKeyFile: string }> {
  const server = await openServer(embedding.server, host);
  // Its lock keeps a second `up` out of the whole folder.
  const database = await openEmbedded(join(embedding.directory, 'database'));
  host.onStop(() => database.close());
  const api = new RpcClient(await server.listenToOwnProcess());
  host.onStop(() => {
    api.close();
  });

  const probeKeyFile = await keptKey(join(embedding.directory, 'probe.key'), () => generateKeyPairSync('ed25519'));
  const addressKey = await readAddressKey(
    await keptKey(join(embedding.directory, 'address.key'), () => generateKeyPairSync('ec', { namedCurve: 'P-256' })),
  );
  const resources = {
    bus: new MemoryBus(host.log),
    database,
    server,
    catalogApi: api,
    exporterApi: api,
    clusterKey: randomBytes(CLUSTER_KEY_BYTES),
    sealingKey: createPublicKey(addressKey),
    addressKey,
    probe: { id: embedding.probeId, key: await readProbeKey(probeKeyFile) },
    builtIn: BUILT_IN,
  };
  return { resources, probeKeyFile };
}

/** Keys are kept, so that reports which a stop has left on disk are still accepted and unsealed. */
async function keptKey(path: string, generate: () => { privateKey: KeyObject }): Promise<string> {
  if (!existsSync(path)) {
    await writeFile(path, generate().privateKey.export({ type: 'pkcs8', format: 'pem' }), { mode: 0o600, flush: true });
  }
  return path;
}
