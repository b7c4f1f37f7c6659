import type { UsageServiceService } from '@flowsieve/proto/usage';
import type { Handlers } from '@flowsieve/rpc/server';
import type { Host } from '@flowsieve/runtime';
import type { UsageStore } from '@flowsieve/usage';

/** About 1 MB, and gRPC clients take 4 MB by default. */
const RESPONSE_ROWS = 2500;

export function usageApi(store: UsageStore, { log }: Host): Handlers<UsageServiceService> {
  return {
    queryUsage: {
      roles: ['reader'],
      async *handle(request) {
        const { period, rows } = await store.usage(request);
        for (let first = 0; first === 0 || first < rows.length; first += RESPONSE_ROWS) {
          yield { period, rows: rows.slice(first, first + RESPONSE_ROWS) };
        }
      },
    },
    getStatement: { roles: ['reader'], handle: (request) => store.statement(request) },
    queryQuality: { roles: ['reader'], handle: (request) => store.quality(request) },
    queryLoss: { roles: ['reader'], handle: (request) => store.loss(request) },
    listOptOuts: { roles: ['service'], handle: (request) => store.optOuts(request) },
    // Logs outlive an erasure, so they name nobody.
    setOptOut: {
      roles: [],
      async handle(request) {
        const response = await store.setOptOut(request);
        if (response.changed) log.info(`a subscriber opted ${request.optedOut ? 'out' : 'in again'}`);
        return response;
      },
    },
    eraseSubscriber: {
      roles: [],
      async handle(request) {
        const response = await store.erase(request);
        log.info(response, 'erased a subscriber');
        return response;
      },
    },
  };
}
