import { type CatalogStore, pageOf } from '@flowsieve/catalog-store';
import type { ModelServiceService } from '@flowsieve/proto/models';
import type { ProbeServiceService } from '@flowsieve/proto/probes';
import type { Handlers } from '@flowsieve/rpc/server';
import { given } from './catalog-api.ts';
import { ADMINS_ONLY, EVERYONE, OPERATORS, SERVICES_ONLY } from './roles.ts';

export function modelApi({ models }: CatalogStore): Handlers<ModelServiceService> {
  return {
    uploadModels: { roles: SERVICES_ONLY, handle: async (request) => ({ models: await models.upload(request) }) },
    downloadModels: { roles: EVERYONE, handle: (request) => models.download(request) },
    listModels: { roles: OPERATORS, handle: () => models.list() },
    promoteModels: {
      roles: SERVICES_ONLY,
      handle: async ({ version, expectedVersion }, { role }) => ({
        models: await models.promote(version, { expectedVersion, mayChangeRepresentation: role === 'admin' }),
      }),
    },
    rollBackModels: {
      roles: SERVICES_ONLY,
      handle: async ({ expectedVersion }, { role }) => ({
        models: await models.rollBack({ expectedVersion, mayChangeRepresentation: role === 'admin' }),
      }),
    },
  };
}

export function probeApi({ probes, replica }: CatalogStore): Handlers<ProbeServiceService> {
  return {
    addProbe: {
      roles: ADMINS_ONLY,
      handle: async ({ probe, replace }) => ({ probe: await probes.add(given('probe', probe), replace) }),
    },
    listProbes: {
      roles: OPERATORS,
      async handle(request) {
        const { items, nextPageToken } = pageOf((await replica.fresh()).probes.byId.values(), request);
        return { probes: items, nextPageToken };
      },
    },
    removeProbe: { roles: ADMINS_ONLY, handle: ({ id }) => probes.remove(id).then(() => ({})) },
  };
}
