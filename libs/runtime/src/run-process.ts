import { once, setMaxListeners } from 'node:events';
import { readSecret } from '@flowsieve/errors';
import { parseEndpoint, Tokens } from '@flowsieve/rpc';
import { destination, type Logger, pino, stdTimeFunctions } from 'pino';
import * as z from 'zod';
import { Host, type Lifecycle } from './host.ts';
import { Metrics } from './metrics.ts';
import { failingChecks, startStatusServer } from './status-server.ts';
import { tuneForBatches } from './v8-settings.ts';

/** Under the 30 s after which Kubernetes kills a pod. */
const DRAIN_MILLISECONDS = 25_000;

export const processSettings = z.object({
  logLevel: z.enum(['info', 'debug', 'warn', 'error']).default('info').describe('the least level that is logged'),
  metricsListen: z.string().describe('address for /metrics, /livez and /readyz'),
  metricsTokenFile: z.string().optional().describe('bearer token for /metrics; needed beyond loopback'),
});

/** Runs `start`, waits for a signal or for the service to end, and then runs the stop steps. */
export async function runProcess(
  service: string,
  settings: z.output<typeof processSettings>,
  start: (host: Host) => Promise<void>,
): Promise<void> {
  tuneForBatches();
  const log = createLog(service, settings.logLevel);
  const stopping = new AbortController();
  const stopped = once(stopping.signal, 'abort');
  const failures: unknown[] = [];
  const end = (error?: unknown): void => {
    if (error !== undefined && !(stopping.signal.aborted && isAbort(error))) failures.push(error);
    stopping.abort();
  };
  setMaxListeners(0, stopping.signal);
  const lifecycle: Lifecycle = {
    metrics: new Metrics(),
    stopping: stopping.signal,
    stopSteps: [],
    readinessChecks: new Map([['starting', () => false]]),
    end,
  };
  lifecycle.metrics.gaugeOf('ready', '0 while /readyz fails', () => Number(failingChecks(lifecycle).length === 0));
  const { metricsListen, metricsTokenFile } = settings;
  const tokens = metricsTokenFile
    ? await readSecret(metricsTokenFile, (token) => new Tokens([['reader', token]]))
    : undefined;
  const status = await startStatusServer(parseEndpoint(metricsListen), tokens, lifecycle);
  log.info({ address: status.address }, 'serving metrics');
  // A second signal finds no listener, and ends the process at once.
  for (const signal of ['SIGTERM', 'SIGINT']) process.once(signal, stopping.abort.bind(stopping, undefined));

  const started = start(new Host(lifecycle, log, end)).then(() => {
    lifecycle.readinessChecks.delete('starting');
    log.info('started');
  }, end);
  await stopped;
  lifecycle.readinessChecks.set('stopping', () => false);
  const deadline = setTimeout(() => {
    log.error(`did not drain within ${DRAIN_MILLISECONDS / 1000} s`);
    process.exit(1);
  }, DRAIN_MILLISECONDS);
  await started;
  for (const step of lifecycle.stopSteps.reverse()) await Promise.resolve().then(step).catch(end);
  clearTimeout(deadline);
  status.server.close().closeAllConnections();
  for (const error of failures.slice(1)) log.error({ err: error }, 'failed while stopping');
  if (failures.length > 0) throw failures[0];
  log.info('stopped');
}

function createLog(service: string, level: string): Logger {
  const formatters = { level: (label: string) => ({ level: label }) };
  const options = { level, base: { service }, timestamp: stdTimeFunctions.isoTime, formatters };
  return pino(options, destination({ fd: process.stderr.fd, sync: true }));
}

/** A wait that the stop has cut short is no failure. */
function isAbort(error: unknown): boolean {
  return error instanceof Error && (error.name === 'AbortError' || isAbort(error.cause));
}
