import type { Database } from '@flowsieve/database';
import { readSecret } from '@flowsieve/errors';
import type { RpcClient } from '@flowsieve/rpc';
import type { Host, Resources } from '@flowsieve/runtime';
import * as z from 'zod';
import { connect } from '../api-client.ts';
import { loadCatalog, loadModels } from '../built-in.ts';
import { readAddressKey, readClusterKey, readProbeKey, readSealingKey } from './keys.ts';
import { openKafka } from './open-kafka.ts';
import { openServer } from './open-server.ts';
import * as settings from './resource-settings.ts';
import { missingSetting } from './settings-options.ts';

interface Opener<Resource, Settings extends z.ZodObject = z.ZodObject> {
  settings: Settings;
  /** The setting without which `open` gives nothing. */
  key: string;
  open(settings: z.output<Settings>, host: Host): Promise<Resource | undefined>;
}

function opener<Resource, Settings extends z.ZodObject>(
  schema: Settings,
  key: string,
  open: Opener<Resource, Settings>['open'],
): Opener<Resource, Settings> {
  return { settings: schema, key, open };
}

export const BUILT_IN: Resources['builtIn'] = {
  catalog: () => loadCatalog(undefined),
  models: () => loadModels(undefined),
};

/** How `serve` opens each resource. Libraries are loaded when needed, which keeps a gateway's memory small. */
export const OPENERS = {
  clusterKey: opener(settings.clusterKeySettings, 'clusterKeyFile', async ({ clusterKeyFile }) =>
    clusterKeyFile ? readClusterKey(clusterKeyFile) : undefined,
  ),
  sealingKey: opener(settings.sealingKeySettings, 'sealingKeyFile', async ({ sealingKeyFile }) =>
    sealingKeyFile ? readSealingKey(sealingKeyFile) : undefined,
  ),
  addressKey: opener(settings.addressKeySettings, 'addressKeyFile', async ({ addressKeyFile }) =>
    addressKeyFile ? readAddressKey(addressKeyFile) : undefined,
  ),
  probe: opener(settings.probeSettings, 'probeId', async ({ probeId, probeKeyFile }) => {
    if (probeId && !probeKeyFile) throw missingSetting('probeKeyFile');
    return probeId && probeKeyFile ? { id: probeId, key: await readProbeKey(probeKeyFile) } : undefined;
  }),
  builtIn: opener(z.object({}), '', () => Promise.resolve(BUILT_IN)),
  bus: opener(settings.kafkaSettings, 'kafkaBrokers', async (given, host) => {
    if (!given.kafkaBrokers?.length) return undefined;
    const bus = await openKafka(given.kafkaBrokers, given, host.log);
    host.onStop(() => bus.close());
    return bus;
  }),
  database: opener(settings.databaseSettings, 'databaseUrl', openDatabase),
  catalogApi: opener(settings.catalogApiSettings, 'catalogAddress', (given, host) =>
    openApi(given.catalogAddress, given, host),
  ),
  exporterApi: opener(settings.exporterApiSettings, 'exporterAddress', (given, host) =>
    openApi(given.exporterAddress, given, host),
  ),
  server: opener(settings.serverSettings, 'listen', openServer),
} satisfies { [Name in keyof Resources]: Opener<Resources[Name]> };

async function openDatabase(
  given: z.output<typeof settings.databaseSettings>,
  host: Host,
): Promise<Database | undefined> {
  const url = given.databaseUrlFile ? await readSecret(given.databaseUrlFile, String) : given.databaseUrl;
  if (!url) return undefined;
  const { openPostgres } = await import('@flowsieve/database');
  const database = await openPostgres(url);
  host.onStop(() => database.close());
  return database;
}

async function openApi(
  address: string | undefined,
  caller: z.output<typeof settings.callerSettings>,
  host: Host,
): Promise<RpcClient | undefined> {
  if (!address) return undefined;
  const client = await connect({ server: address, ...caller });
  host.onStop(() => {
    client.close();
  });
  return client;
}
