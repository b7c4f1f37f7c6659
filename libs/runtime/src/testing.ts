import { pino } from 'pino';
import { Host } from './host.ts';
import { Metrics } from './metrics.ts';

export interface TestHost {
  host: Host;
  /** The log's messages, each with its `cause` if it has one. */
  logged: string[];
  /** The sum of a metric's samples. */
  metric: (name: string) => Promise<number>;
  /** As on SIGTERM. Throws what the service has failed with. */
  stop: () => Promise<void>;
}

/** A host with no process around it. */
export function testHost(): TestHost {
  const stopping = new AbortController();
  const logged: string[] = [];
  const failures: unknown[] = [];
  const stopSteps: (() => unknown)[] = [];
  const metrics = new Metrics();
  const write = (line: string): void => {
    const { msg, cause } = JSON.parse(line) as { msg: string; cause?: string };
    logged.push(cause ? `${msg}: ${cause}` : msg);
  };
  const end = (error?: unknown): void => {
    if (error !== undefined) failures.push(error);
  };
  const lifecycle = { metrics, stopping: stopping.signal, stopSteps, readinessChecks: new Map(), end };
  return {
    host: new Host(lifecycle, pino({}, { write }), end),
    logged,
    async metric(name) {
      await metrics.scrape();
      const samples = await metrics.registry.getSingleMetric(`flowsieve_${name}`)?.get();
      return samples?.values.reduce((sum, { value }) => sum + value, 0) ?? NaN;
    },
    async stop() {
      stopping.abort();
      for (const step of stopSteps.splice(0).reverse()) await step();
      if (failures.length > 0) throw failures[0];
    },
  };
}
