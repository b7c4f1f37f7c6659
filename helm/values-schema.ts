import * as z from 'zod';
import { loadService, type ServiceName } from '../services/cli/src/wiring/services.ts';

const text = z.string();
const flag = z.boolean();
const count = (least: number, most = 1000): z.ZodInt => z.int().min(least).max(most);
const labels = z.record(text, text);
/** Kubernetes checks what is inside. */
const passedOn = z.looseObject({});
const flagOrAuto = z.literal([true, false, 'auto']);
const probeName = text.regex(/^[A-Za-z0-9][\w.:-]{0,127}$/);
const kafkaUser = { certificateSecret: text, username: text, passwordSecret: text };
const service = z.strictObject({ type: z.enum(['ClusterIP', 'NodePort', 'LoadBalancer']), annotations: labels });
const replicas = count(1);

function optionals(shape: z.ZodRawShape): z.ZodObject {
  return z.strictObject(shape).partial();
}

/** A mistyped setting would be a variable that nothing reads, so each service's own schema is part of the chart's. */
async function component(name: ServiceName, own: z.ZodRawShape = {}): Promise<z.ZodObject> {
  const shared = optionals({
    settings: optionals((await loadService(name)).settings.shape),
    resources: optionals({ requests: passedOn, limits: passedOn }),
    nodeSelector: labels,
    tolerations: z.array(passedOn),
    affinity: passedOn,
    priorityClassName: text,
    podAnnotations: labels,
    volumes: z.array(passedOn),
    volumeMounts: z.array(passedOn),
  });
  return shared.extend(own);
}

const values = z.strictObject({
  image: z.strictObject({
    repository: text.min(1),
    tag: text,
    pullPolicy: z.enum(['IfNotPresent', 'Always', 'Never']),
    pullSecrets: z.array(text),
  }),
  kafka: z.strictObject({
    brokers: z.array(text.regex(/^[^\s,/]+:\d+$/)),
    tls: flag,
    caSecret: text,
    ...kafkaUser,
    mechanism: z.enum(['scram-sha-512', 'scram-sha-256', 'plain']),
    partitions: count(1),
    replicas: count(0, 9),
    retentionHours: count(1, 8760),
  }),
  database: z.strictObject({ secret: text, key: text.min(1) }),
  demo: z.strictObject({
    enabled: flag,
    replay: flag,
    kafkaImage: text,
    postgresImage: text,
    storage: text,
    storageClass: text,
  }),
  models: z.enum(['default', 'paper']),
  gpu: z.strictObject({
    enabled: flag,
    trainer: flag,
    resourceName: text.regex(/^[^/]+\/[^/]+$/),
    runtimeClassName: text,
    tolerations: z.array(passedOn),
    image: z.strictObject({ repository: text.min(1), tag: text }),
  }),
  capture: await component('capture', {
    mode: z.enum(['none', 'daemonset', 'mirror']),
    interface: text,
    probeId: probeName,
    scope: probeName,
    metricsPort: count(1, 65535),
    kafka: optionals(kafkaUser),
  }),
  catalog: await component('catalog', { replicas, service }),
  serviceClassifier: await component('service-classifier', { replicas, service }),
  applicationClassifier: await component('application-classifier', {
    replicas,
    serviceReplicas: z.record(text, count(1, 999)),
  }),
  exporter: await component('exporter', { replicas, service }),
  trainer: await component('trainer', { enabled: flag, service }),
  controller: await component('controller'),
  logLevel: z.enum(['info', 'debug', 'warn', 'error']),
  ipv6: flag,
  userId: count(0, 2 ** 31 - 1),
  secrets: z.strictObject({ generate: flag, hosts: z.array(text.regex(/^[\w*.-]+$/)) }),
  networkPolicy: z.strictObject({
    enabled: flag,
    probes: z.array(passedOn),
    clients: z.array(passedOn),
    scrapers: z.array(passedOn),
    egress: z.array(passedOn),
  }),
  autoscaling: z.strictObject({ enabled: flagOrAuto, maxReplicas: replicas, lagThreshold: count(1, 999_999) }),
  monitoring: z.strictObject({
    enabled: flagOrAuto,
    labels,
    interval: text.regex(/^\d+[sm]$/),
    dashboards: flag,
    dashboardLabels: labels,
  }),
  // Helm adds it when this chart is part of another.
  global: passedOn.optional(),
});

export const valuesSchema = z.toJSONSchema(values, {
  target: 'draft-7',
  io: 'input',
  unrepresentable: 'any',
  override({ jsonSchema }) {
    // values.yaml and --help have these, and Helm reads neither.
    delete jsonSchema.description;
    delete jsonSchema.default;
    // Helm's regular expressions cannot look around. The service itself still checks.
    if (/\(\?[=!<]/.test(jsonSchema.pattern ?? '')) delete jsonSchema.pattern;
  },
});
