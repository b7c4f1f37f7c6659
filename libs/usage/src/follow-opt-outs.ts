import { type ListOptOutsRequest, type ListOptOutsResponse, UsageServiceService } from '@flowsieve/proto/usage';
import type { RpcClient } from '@flowsieve/rpc';
import type { Host } from '@flowsieve/runtime';
import { OptOuts } from './opt-outs.ts';

const POLL_MILLISECONDS = 2000;
const CALL_TIMEOUT_MILLISECONDS = 10_000;

/** Waits for the first list, since nothing may pass unchecked. After that the last list holds through an outage. */
export async function pollOptOuts(
  load: (request: ListOptOutsRequest) => Promise<ListOptOutsResponse>,
  host: Host,
): Promise<OptOuts> {
  const optOuts = new OptOuts();
  let knownEtag = '';
  const refresh = async (): Promise<void> => {
    host.stopping.throwIfAborted();
    const list = await host.persist('learn who has opted out', () => load({ knownEtag }));
    if (!list.unchanged) optOuts.replace(list.optOuts);
    knownEtag = list.etag;
    schedule();
  };
  const failed = (error: unknown): void => {
    if (!host.stopping.aborted) host.fail(error);
  };
  const schedule = (): void => void setTimeout(() => void refresh().catch(failed), POLL_MILLISECONDS).unref();
  await refresh();
  return optOuts;
}

/** `pollOptOuts` from the exporter's API. */
export function followOptOuts(exporterApi: RpcClient, host: Host): Promise<OptOuts> {
  const options = { signal: host.stopping, timeoutMilliseconds: CALL_TIMEOUT_MILLISECONDS };
  const calls = exporterApi.calls(UsageServiceService);
  return pollOptOuts((request) => calls.listOptOuts(request, options), host);
}
