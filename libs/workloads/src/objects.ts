/* eslint-disable @typescript-eslint/no-misused-spread, @typescript-eslint/no-unsafe-class-instance-assignment --
   The Kubernetes client declares plain data as classes. */
import type {
  KubernetesObject,
  V1Deployment,
  V1ObjectMeta,
  V1OwnerReference,
  V1PodTemplate,
} from '@kubernetes/client-node';

export const POD_TEMPLATE = { apiVersion: 'v1', kind: 'PodTemplate' };
export const DEPLOYMENT = { apiVersion: 'apps/v1', kind: 'Deployment' };
export const SCALED_OBJECT = { apiVersion: 'keda.sh/v1alpha1', kind: 'ScaledObject' };

export const TEMPLATE_LABEL = 'flowsieve/template';
export const SERVICE_LABEL = 'flowsieve/service';
/** Set by `kubectl rollout restart`. To take it away would restart the pods once more. */
const RESTART_ANNOTATION = 'kubectl.kubernetes.io/restartedAt';

export interface ScaledObject extends KubernetesObject {
  spec: { scaleTargetRef: { name: string }; triggers: { metadata: Record<string, string> }[] };
}

export interface Subscription {
  topic: string;
  group: string;
}

/** What a service's Deployment should be. All that the controller does not decide is kept from `existing`. */
export function deploymentFor(
  service: string,
  source: V1PodTemplate,
  replicas: number,
  existing: V1Deployment | undefined,
): V1Deployment {
  const templateName = source.metadata?.name ?? '';
  const matchLabels = { [TEMPLATE_LABEL]: templateName, [SERVICE_LABEL]: service };
  const template = structuredClone(source.template ?? {});
  const labels = { ...template.metadata?.labels, ...matchLabels };
  template.metadata = { ...template.metadata, labels };
  const restartedAt = existing?.spec?.template.metadata?.annotations?.[RESTART_ANNOTATION];
  if (restartedAt)
    template.metadata.annotations = { ...template.metadata.annotations, [RESTART_ANNOTATION]: restartedAt };
  const container = template.spec?.containers[0];
  if (container) container.args = [...(container.args ?? []), `--service=${service}`];
  return {
    ...existing,
    ...DEPLOYMENT,
    metadata: metadataFor(`${templateName}-${service}`, labels, source, existing),
    spec: {
      revisionHistoryLimit: 2,
      ...existing?.spec,
      selector: { matchLabels },
      template,
      replicas,
      paused: undefined,
    },
  };
}

/** A copy of `source` that scales `deployment` on its own topic. */
export function scaledObjectFor(
  deployment: V1Deployment,
  source: ScaledObject,
  { topic, group }: Subscription,
  existing: ScaledObject | undefined,
): ScaledObject {
  const name = deployment.metadata?.name ?? '';
  const [trigger] = source.spec.triggers;
  return {
    ...existing,
    ...SCALED_OBJECT,
    metadata: metadataFor(name, deployment.spec?.selector.matchLabels, deployment, existing),
    spec: {
      ...source.spec,
      scaleTargetRef: { ...source.spec.scaleTargetRef, name },
      triggers: [{ ...trigger, metadata: { ...trigger.metadata, topic, consumerGroup: group } }],
    },
  };
}

/** The owner takes the object with it when it goes, so that an uninstall leaves nothing behind. */
function metadataFor(
  name: string,
  labels: Record<string, string> | undefined,
  owner: KubernetesObject,
  existing: KubernetesObject | undefined,
): V1ObjectMeta {
  const { apiVersion, kind, metadata } = owner;
  const reference = { apiVersion, kind, name: metadata?.name, uid: metadata?.uid } as V1OwnerReference;
  return {
    ...existing?.metadata,
    name,
    labels: { ...existing?.metadata?.labels, ...labels },
    ownerReferences: [reference],
  };
}
