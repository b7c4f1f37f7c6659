import type { ServiceDefinition } from '@flowsieve/runtime';

/** In the order of their default ports. A service's code is loaded only when it runs. */
export const SERVICES = {
  catalog: async () => (await import('@flowsieve/catalog-service')).catalogService,
  'service-classifier': async () => (await import('@flowsieve/service-classifier')).serviceClassifier,
  exporter: async () => (await import('@flowsieve/exporter')).exporter,
  trainer: async () => (await import('@flowsieve/trainer')).trainer,
  'application-classifier': async () => (await import('@flowsieve/application-classifier')).applicationClassifier,
  controller: async () => (await import('@flowsieve/controller')).controller,
  capture: async () => (await import('@flowsieve/capture')).capture,
} satisfies Record<string, () => Promise<unknown>>;

export type ServiceName = keyof typeof SERVICES;

const FIRST_GRPC_PORT = 7400;
const FIRST_METRICS_PORT = 7500;

export function loadService(name: ServiceName): Promise<ServiceDefinition> {
  return SERVICES[name]();
}

/** Each service has its own, so that all can run on one machine. `up` takes the catalog's. */
export function defaultAddresses(name: ServiceName): { listen: string; metricsListen: string } {
  const index = Object.keys(SERVICES).indexOf(name);
  return { listen: `127.0.0.1:${FIRST_GRPC_PORT + index}`, metricsListen: `127.0.0.1:${FIRST_METRICS_PORT + index}` };
}
