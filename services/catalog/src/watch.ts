import { probeChanges, type StoreState } from '@flowsieve/catalog-store';
import type { WatchCatalogRequest, WatchCatalogResponse } from '@flowsieve/proto/catalog';
import type { Role } from '@flowsieve/rpc';
import { OPERATORS } from './roles.ts';

/** Sends only the parts that have changed, and nothing at all for a change that the caller may not see. */
export async function* watchCatalog(
  states: AsyncIterable<StoreState>,
  { changesOnly }: WatchCatalogRequest,
  role: Role,
): AsyncGenerator<WatchCatalogResponse> {
  const seesProbes = !changesOnly && (role === 'admin' || OPERATORS.includes(role));
  let sent: StoreState | undefined;
  for await (const state of states) {
    const { snapshot, models, probes } = state;
    const hasNewCatalog = snapshot !== sent?.snapshot;
    const hasNewModels = models !== sent?.models;
    const hasNewProbes = seesProbes && probes !== sent?.probes;
    if (hasNewCatalog || hasNewModels || hasNewProbes) {
      yield {
        revision: snapshot.revision,
        catalog: hasNewCatalog && !changesOnly ? snapshot.message : undefined,
        changes: hasNewCatalog && changesOnly && sent ? snapshot.changesSince(sent.snapshot) : [],
        models: hasNewModels ? models : undefined,
        probes: hasNewProbes ? probeChanges(sent?.probes, probes) : undefined,
      };
    }
    sent = state;
  }
}
