import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { readCatalog } from '@flowsieve/catalog/file';
import { catalogService } from '@flowsieve/catalog-service';
import type { Database } from '@flowsieve/database';
import { readModelSet } from '@flowsieve/models';
import { RpcClient } from '@flowsieve/rpc';
import { RpcServer } from '@flowsieve/rpc/server';
import { type Host, runProcess } from '@flowsieve/runtime';

export const BUILT_IN = {
  catalog: () => readCatalog(createRequire(import.meta.url).resolve('@flowsieve/catalog/catalog.yaml')),
  models: () => readModelSet(fileURLToPath(new URL('../../models/default', import.meta.url))),
};

export interface RunningCatalog {
  api: RpcClient;
  /** Leaves the database open. */
  stop(): Promise<void>;
}

/** The catalog service in this process. */
export function startCatalog(database: Database, builtIn = BUILT_IN, settings: object = {}): Promise<RunningCatalog> {
  return new Promise((resolve, reject) => {
    const start = async (host: Host): Promise<void> => {
      const server = new RpcServer({ listen: { host: '127.0.0.1', port: 0 } });
      host.onStop(() => server.close());
      await catalogService.start(catalogService.settings.parse(settings), { database, server, builtIn }, host);
      const api = new RpcClient({ address: await server.listen() });
      resolve({
        api,
        stop() {
          api.close();
          host.finish();
          return ended;
        },
      });
    };
    const ended = runProcess('catalog', { logLevel: 'error', metricsListen: '127.0.0.1:0' }, start);
    ended.catch(reject);
  });
}
