import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { KubernetesObject, V1Deployment, V1Pod, V1Secret } from '@kubernetes/client-node';
import { expect, vi } from 'vitest';
import { FLOWSIEVE } from '../cli.ts';
import type { Cluster } from './cluster.ts';
import { CHART } from './tools.ts';

export const NAMESPACE = 'flowsieve';

/** Repeats `check` until it passes. Pods are slow on a small machine. */
export function eventually<Result>(check: () => Promise<Result>, timeout = 240_000): Promise<Result> {
  return vi.waitFor(check, { timeout, interval: 1000 });
}

/** The chart's release, and what an operator does with it. Commands are split at spaces. */
export class Release {
  private readonly cluster: Cluster;

  constructor(cluster: Cluster) {
    this.cluster = cluster;
  }

  kubectl(command: string, object?: object): Promise<string> {
    const input = object && JSON.stringify(object);
    return this.cluster.run(['kubectl', '--namespace', NAMESPACE, ...command.split(' ')], input);
  }

  helm(command: string): Promise<string> {
    return this.cluster.run(['helm', '--namespace', NAMESPACE, ...command.split(' ')]);
  }

  upgrade(values: string): Promise<string> {
    return this.helm(`upgrade flowsieve ${CHART} --reuse-values --set ${values}`);
  }

  async list<Found extends KubernetesObject>(what: string): Promise<Found[]> {
    return (JSON.parse(await this.kubectl(`get ${what} --output json`)) as { items: Found[] }).items;
  }

  async names(what: string): Promise<string[]> {
    return (await this.list(what)).map(({ metadata }) => String(metadata?.name));
  }

  pods(component: string): Promise<V1Pod[]> {
    return this.list(`pods --selector app.kubernetes.io/component=${component}`);
  }

  /** Sends SIGKILL to the component's container, which Kubernetes then restarts. */
  async kill(component: string): Promise<void> {
    const [{ status }] = await this.pods(component);
    const container = String(status?.containerStatuses?.[0].containerID).replace('containerd://', '');
    await this.cluster.run(['ctr', '--namespace', 'k8s.io', 'tasks', 'kill', '--signal', 'SIGKILL', container]);
  }

  /** Waits until every Deployment has only ready pods of its newest template, none of which has crashed. */
  async settle(): Promise<void> {
    const pods = await eventually(async () => {
      for (const { metadata, spec, status } of await this.list<V1Deployment>('deployments')) {
        expect(status, metadata?.name).toMatchObject({
          observedGeneration: metadata?.generation,
          replicas: spec?.replicas,
          updatedReplicas: spec?.replicas,
          readyReplicas: spec?.replicas,
        });
      }
      const all = await this.list<V1Pod>('pods');
      expect(all.filter(({ metadata }) => metadata?.deletionTimestamp).map(({ metadata }) => metadata?.name)).toEqual(
        [],
      );
      return all;
    });
    for (const { metadata, status } of pods)
      expect(status?.containerStatuses?.[0].restartCount, metadata?.name).toBe(0);
  }

  /** Saves one key of one of the release's Secrets, and returns the file. A Secret that changes would lock the tests out. */
  async secretFile(secret: string, key: string): Promise<string> {
    const path = join(this.cluster.folder, `${secret}.${key}`);
    if (existsSync(path)) return path;
    const { data } = JSON.parse(await this.kubectl(`get secret flowsieve-${secret} --output json`)) as V1Secret;
    await writeFile(path, Buffer.from(data?.[key] ?? '', 'base64'));
    return path;
  }

  /** Runs a client command against one of the gRPC APIs. */
  async call(server: string, role: string, command: string): Promise<string> {
    return this.cluster.run([
      ...[process.execPath, FLOWSIEVE, ...command.split(' ')],
      ...['--server', addressOf(server, 7400)],
      ...['--token-file', await this.secretFile(role, 'token')],
      ...['--ca-file', await this.secretFile('public', 'ca.crt')],
    ]);
  }

  /** For a failed test's output. */
  async describe(): Promise<string> {
    const logs = 'logs --selector app.kubernetes.io/name=flowsieve --prefix --tail 4 --ignore-errors';
    const complaints = (await this.kubectl(logs))
      .split('\n')
      .filter((line) => !/"level":"info"| INFO | LOG: /.test(line));
    return [await this.kubectl('get pods'), ...complaints].join('\n');
  }
}

export function addressOf(component: string, port: number): string {
  return `flowsieve-${component}.${NAMESPACE}.svc:${port}`;
}
