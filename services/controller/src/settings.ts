import * as z from 'zod';

export const settings = z.object({
  namespace: z.string().describe('Kubernetes namespace to work in'),
  template: z.string().describe("name of the application classifiers' PodTemplate"),
  replicas: z.int().min(1).max(1000).default(1).describe('of each Deployment'),
  serviceReplicas: z
    .array(z.string().regex(/^[^=]+=[1-9]\d{0,2}$/, 'expected SERVICE=REPLICAS, such as gaming=3'))
    .default([])
    .describe('for busy services, each as SERVICE=REPLICAS'),
  keda: z.boolean().default(false).describe("copy the template's ScaledObject too, and leave the replicas to KEDA"),
});

export function replicasOf(service: string, { replicas, serviceReplicas }: z.output<typeof settings>): number {
  const chosen = serviceReplicas.findLast((setting) => setting.startsWith(`${service}=`));
  return chosen ? Number(chosen.split('=')[1]) : replicas;
}
