import { isDeepStrictEqual } from 'node:util';
import { FlowsieveError } from '@flowsieve/errors';
import type { KubernetesObject, V1Deployment, V1PodTemplate } from '@kubernetes/client-node';
import type { Kind, Namespace } from './namespace.ts';
import {
  DEPLOYMENT,
  deploymentFor,
  POD_TEMPLATE,
  SCALED_OBJECT,
  type ScaledObject,
  scaledObjectFor,
  SERVICE_LABEL,
  type Subscription,
  TEMPLATE_LABEL,
} from './objects.ts';

export interface ClassifiersOptions {
  namespace: Pick<Namespace, 'read' | 'list' | 'create' | 'replace' | 'delete'>;
  /** Names the PodTemplate and, with `isAutoscaled`, the ScaledObject to copy. */
  template: string;
  isAutoscaled: boolean;
  replicasOf(service: string): number;
  subscriptionOf(service: string): Subscription;
  /** The services with a model, as last heard. `isCurrent` is false while the catalog is out of reach. */
  wanted(): { services: readonly string[]; isCurrent: boolean };
  lag(subscription: Subscription): Promise<number>;
  onChange(action: 'create' | 'repair' | 'delete', object: KubernetesObject): void;
}

/** The service classifiers hear of a change a moment apart, and write to the topic until they have. */
const SETTLE_MILLISECONDS = 10_000;

/** The application classifiers' Deployments: one for each service that has a model. */
export class Classifiers {
  readonly selector: string;
  /** As of the last `ensure`. */
  counts = { wanted: 0, available: 0, draining: 0 };
  private readonly options: ClassifiersOptions;
  private readonly unwantedSince = new Map<string, number>();

  constructor(options: ClassifiersOptions) {
    this.options = options;
    this.selector = `${TEMPLATE_LABEL}=${options.template}`;
  }

  /** Creates and repairs. One service's failure does not hold up the others. */
  async ensure(): Promise<void> {
    const { namespace, template, isAutoscaled } = this.options;
    const [source, deployments, scaling, scaledObjects] = await Promise.all([
      namespace.read<V1PodTemplate>(POD_TEMPLATE, template),
      this.byService<V1Deployment>(DEPLOYMENT),
      isAutoscaled ? namespace.read<ScaledObject>(SCALED_OBJECT, template) : undefined,
      isAutoscaled ? this.byService<ScaledObject>(SCALED_OBJECT) : undefined,
    ]);
    if (source.metadata?.deletionTimestamp) return;
    const wanted = this.options.wanted().services;
    // One that is draining follows upgrades too.
    const services = [...new Set([...wanted, ...deployments.keys()])];
    const available = wanted.filter((service) => deployments.get(service)?.status?.availableReplicas).length;
    this.counts = { wanted: wanted.length, available, draining: services.length - wanted.length };

    await settleAll(
      services.map(async (service) => {
        const existing = deployments.get(service);
        if (existing?.metadata?.deletionTimestamp) return;
        const replicas = (isAutoscaled && existing?.spec?.replicas) || this.options.replicasOf(service);
        const deployment = await this.write(deploymentFor(service, source, replicas, existing), existing);
        if (!scaling) return;
        const scaled = scaledObjects?.get(service);
        await this.write(scaledObjectFor(deployment, scaling, this.options.subscriptionOf(service), scaled), scaled);
      }),
    );
  }

  /** Deletes those whose service has lost its model and whose topic is drained. */
  async retire(now: number): Promise<void> {
    const deployments = await this.byService<V1Deployment>(DEPLOYMENT);
    for (const service of this.unwantedSince.keys()) {
      if (!deployments.has(service) || !this.isUnwanted(service)) this.unwantedSince.delete(service);
    }
    await settleAll(
      [...deployments].map(async ([service, deployment]) => {
        if (!this.isUnwanted(service)) return;
        const since = this.unwantedSince.get(service) ?? now;
        this.unwantedSince.set(service, since);
        if (now - since < SETTLE_MILLISECONDS) return;
        const lag = await this.options.lag(this.options.subscriptionOf(service));
        // The catalog may have changed, or gone, while Kafka was asked.
        if (lag > 0 || !this.isUnwanted(service)) return;
        await this.options.namespace.delete(deployment);
        this.options.onChange('delete', deployment);
      }),
    );
  }

  private isUnwanted(service: string): boolean {
    const { services, isCurrent } = this.options.wanted();
    return isCurrent && !services.includes(service);
  }

  private async byService<Found extends KubernetesObject>(kind: Kind): Promise<Map<string, Found>> {
    const found = await this.options.namespace.list<Found>(kind, `${this.selector},${SERVICE_LABEL}`);
    return new Map(found.map((object) => [object.metadata?.labels?.[SERVICE_LABEL] ?? '', object]));
  }

  private async write<Written extends KubernetesObject>(wanted: Written, existing?: Written): Promise<Written> {
    if (existing && isDeepStrictEqual(asJson(wanted), asJson(existing))) return existing;
    const { namespace } = this.options;
    const written = await (existing ? namespace.replace(wanted) : namespace.create(wanted));
    // An admission webhook may undo the change, and then nothing has happened.
    if (written.metadata?.resourceVersion !== existing?.metadata?.resourceVersion) {
      this.options.onChange(existing ? 'repair' : 'create', written);
    }
    return written;
  }
}

/** Drops undefined fields and the client's classes. */
function asJson(object: object): unknown {
  return JSON.parse(JSON.stringify(object));
}

/** A conflict is no failure: the change that caused it starts the next pass. */
async function settleAll(tasks: Promise<void>[]): Promise<void> {
  for (const result of await Promise.allSettled(tasks)) {
    if (result.status === 'fulfilled') continue;
    const error = result.reason as Error;
    if (!(error instanceof FlowsieveError && error.code === 'conflict')) throw error;
  }
}
