import { generateKeyPairSync, randomBytes } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { existsSync } from 'node:fs';
import { MemoryBus } from '@flowsieve/bus';
import { openEmbedded } from '@flowsieve/database';
import { RpcClient } from '@flowsieve/rpc';
import type { Host, Resources } from '@flowsieve/runtime';
import type * as z from 'zod';
import { readProbeKey } from './keys.ts';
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
): Promise<{ resources: Resources; probeKeyFile: string }> {
  const server = await openServer(embedding.server, host);
  // Its lock keeps a second `up` out of the whole folder.
  const database = await openEmbedded(join(embedding.directory, 'database'));
  host.onStop(() => database.close());
  const api = new RpcClient(await server.listenToOwnProcess());
  host.onStop(() => {
    api.close();
  });

  // Kept, so that reports which a stop has left on disk are still accepted.
  const probeKeyFile = join(embedding.directory, 'probe.key');
  if (!existsSync(probeKeyFile)) {
    const pem = generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' });
    await writeFile(probeKeyFile, pem, { mode: 0o600, flush: true });
  }
  const { publicKey: sealingKey, privateKey: addressKey } = generateKeyPairSync('ec', { namedCurve: 'prime256v1' });
  const resources = {
    bus: new MemoryBus(host.log),
    database,
    server,
    catalogApi: api,
    exporterApi: api,
    clusterKey: randomBytes(CLUSTER_KEY_BYTES),
    sealingKey,
    addressKey,
    probe: { id: embedding.probeId, key: await readProbeKey(probeKeyFile) },
    builtIn: BUILT_IN,
  };
  return { resources, probeKeyFile };
}
