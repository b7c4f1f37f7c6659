import { type OptOut, UsageServiceService } from '@flowsieve/proto/usage';
import type { RpcClient } from '@flowsieve/rpc';
import type { Host } from '@flowsieve/runtime';
import { OptOuts } from './opt-outs.ts';

const POLL_MILLISECONDS = 2000;
const CALL_TIMEOUT_MILLISECONDS = 10_000;

/** Waits for the first list, since nothing may pass unchecked. After that the last list holds through an outage. */
export async function pollOptOuts(load: () => Promise<readonly OptOut[]>, host: Host): Promise<OptOuts> {
  const next = (): Promise<readonly OptOut[]> => host.persist('learn who has opted out', load);
  const optOuts = new OptOuts(await next());
  const refresh = async (): Promise<void> => {
    if (host.stopping.aborted) return;
    optOuts.replace(await next());
    schedule();
  };
  const failed = (error: unknown): void => {
    if (!host.stopping.aborted) host.fail(error);
  };
  const schedule = (): void => void setTimeout(() => void refresh().catch(failed), POLL_MILLISECONDS).unref();
  schedule();
  return optOuts;
}

/** `pollOptOuts` from the exporter's API. */
export function followOptOuts(exporterApi: RpcClient, host: Host): Promise<OptOuts> {
  const options = { signal: host.stopping, timeoutMilliseconds: CALL_TIMEOUT_MILLISECONDS };
  const calls = exporterApi.calls(UsageServiceService);
  return pollOptOuts(async () => (await calls.listOptOuts({}, options)).optOuts, host);
}
