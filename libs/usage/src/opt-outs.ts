import { type OptOut, UsageServiceService } from '@flowsieve/proto/usage';
import type { RpcClient } from '@flowsieve/rpc';

const POLL_MILLISECONDS = 2000;
const CALL_TIMEOUT_MILLISECONDS = 10_000;

/** A probe's scope is the part of a subscriber's name before the first slash. */
export function scopeOf(subscriber: string): string {
  const slash = subscriber.indexOf('/');
  return slash < 0 ? subscriber : subscriber.slice(0, slash);
}

/** Subscribers who have opted out or been erased. */
export class OptOuts {
  private until = new Map<string, number>();
  private readonly listeners: (() => void)[] = [];

  constructor(list: readonly OptOut[] = []) {
    this.replace(list);
  }

  /** `time` is a report's `countedFrom`, in microseconds. */
  withholds(subscriber: string | null, time: number): boolean {
    const { until } = this;
    if (until.size === 0 || subscriber === null) return false;
    return time <= (until.get(subscriber) ?? -Infinity) || time <= (until.get(scopeOf(subscriber)) ?? -Infinity);
  }

  /** For those who keep flows: they must drop the ones that are now withheld. */
  onChange(listener: () => void): void {
    this.listeners.push(listener);
  }

  replace(list: readonly OptOut[]): void {
    const old = this.until;
    this.until = new Map(list.map(({ subscriber, until }) => [subscriber, until ? until.getTime() * 1000 : Infinity]));
    if (old.size === this.until.size && [...old].every(([name, time]) => this.until.get(name) === time)) return;
    for (const listener of this.listeners) listener();
  }
}

/** The part of a service's `Host` that following needs. */
interface Follower {
  stopping: AbortSignal;
  persist<Result>(what: string, attempt: () => Promise<Result>): Promise<Result>;
  fail(error: unknown): void;
}

/** Waits for the first list, since nothing may pass unchecked. After that the last list holds through an outage. */
export async function pollOptOuts(load: () => Promise<readonly OptOut[]>, host: Follower): Promise<OptOuts> {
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
export function followOptOuts(exporterApi: RpcClient, host: Follower): Promise<OptOuts> {
  const options = { signal: host.stopping, timeoutMilliseconds: CALL_TIMEOUT_MILLISECONDS };
  const calls = exporterApi.calls(UsageServiceService);
  return pollOptOuts(async () => (await calls.listOptOuts({}, options)).optOuts, host);
}
