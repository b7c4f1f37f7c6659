import type { KeyObject } from 'node:crypto';
import type { Bus } from '@flowsieve/bus';
import type { Catalog } from '@flowsieve/catalog';
import type { Database } from '@flowsieve/database';
import type { ModelSet } from '@flowsieve/models';
import type { RpcClient } from '@flowsieve/rpc';
import type { RpcServer } from '@flowsieve/rpc/server';
import type * as z from 'zod';
import type { Host } from './host.ts';

/** What services share. `serve` opens these from settings, and `up` embeds them. Either closes them after the service. */
export interface Resources {
  bus: Bus;
  database: Database;
  /** Add services to it in `start`. */
  server: RpcServer;
  /** Connections to the catalog and to the exporter, with this service's token. */
  catalogApi: RpcClient;
  exporterApi: RpcClient;
  /** Signs the batches between the cluster's services. */
  clusterKey: Buffer;
  /** Public, to seal addresses with. */
  sealingKey: KeyObject;
  /** Private, to get them back. */
  addressKey: KeyObject;
  /** Who a probe is, and its private key. */
  probe: { id: string; key: KeyObject };
  builtIn: { catalog(): Promise<Catalog>; models(): Promise<ModelSet> };
}

/** An optional resource is undefined unless the operator has configured it. */
export type Needs = Partial<Record<keyof Resources, 'required' | 'optional'>>;

export type Given<Of extends Needs> = {
  [Name in keyof Of & keyof Resources]: Of[Name] extends 'required' ? Resources[Name] : Resources[Name] | undefined;
};

export interface ServiceDefinition<Settings extends z.ZodObject = z.ZodObject, Of extends Needs = Needs> {
  description: string;
  /**
   * Each key becomes a flag and a variable: `retentionDays` is `--retention-days` and `FLOWSIEVE_RETENTION_DAYS`.
   * Values are strings, numbers, booleans or arrays of strings, each with a `describe`. `up` takes every service's
   * settings, so two services share a key only if it means the same.
   */
  settings: Settings;
  needs: Of;
  /** Resolves once the service is at work. It may wait for a server that is away, until `host.stopping` aborts. */
  start(settings: z.output<Settings>, resources: Given<Of>, host: Host): Promise<void>;
}

export function defineService<Settings extends z.ZodObject, const Of extends Needs>(
  definition: ServiceDefinition<Settings, Of>,
): ServiceDefinition<Settings, Of> {
  return definition;
}
