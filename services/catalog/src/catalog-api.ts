import { parseCatalog } from '@flowsieve/catalog/file';
import { formatCatalog } from '@flowsieve/catalog/write';
import {
  APPLICATIONS,
  type CatalogStore,
  type Collection,
  type Entry,
  pageOf,
  type PageRequest,
  RULES,
  SERVICES,
  withoutLists,
} from '@flowsieve/catalog-store';
import { FlowsieveError } from '@flowsieve/errors';
import type { CatalogServiceService } from '@flowsieve/proto/catalog';
import type { Handlers } from '@flowsieve/rpc/server';
import { ADMINS_ONLY, EVERYONE, OPERATORS } from './roles.ts';
import { watchCatalog } from './watch.ts';

export function catalogApi({ catalog, replica }: CatalogStore): Handlers<CatalogServiceService> {
  const list = async <Item extends Entry>(
    collection: Collection<Item>,
    request: PageRequest,
    isWanted: (item: Item) => boolean = () => true,
  ): Promise<{ items: Item[]; nextPageToken: string; revision: number }> => {
    const snapshot = await catalog.read();
    return {
      ...pageOf([...snapshot.entries(collection).values()].filter(isWanted), request),
      revision: snapshot.revision,
    };
  };

  return {
    createService: {
      roles: ADMINS_ONLY,
      handle: async ({ service, restore }) =>
        named('service', await catalog.create(SERVICES, given('service', service), { restore })),
    },
    getService: { roles: OPERATORS, handle: async ({ id }) => ({ service: (await catalog.read()).get(SERVICES, id) }) },
    updateService: {
      roles: ADMINS_ONLY,
      handle: async ({ service }) => named('service', await catalog.update(SERVICES, given('service', service))),
    },
    deleteService: { roles: ADMINS_ONLY, handle: (request) => catalog.delete(SERVICES, request) },
    listServices: {
      roles: OPERATORS,
      async handle(request) {
        const { items, ...page } = await list(SERVICES, request);
        return { services: items, ...page };
      },
    },

    createApplication: {
      roles: ADMINS_ONLY,
      handle: async ({ application, restore }) =>
        named('application', await catalog.create(APPLICATIONS, given('application', application), { restore })),
    },
    getApplication: {
      roles: OPERATORS,
      handle: async ({ id }) => ({ application: (await catalog.read()).get(APPLICATIONS, id) }),
    },
    updateApplication: {
      roles: ADMINS_ONLY,
      handle: async ({ application, clear }) =>
        named(
          'application',
          await catalog.update(APPLICATIONS, given('application', application), (old) => withoutLists(old, clear)),
        ),
    },
    deleteApplication: { roles: ADMINS_ONLY, handle: (request) => catalog.delete(APPLICATIONS, request) },
    listApplications: {
      roles: OPERATORS,
      async handle({ service, ...request }) {
        const prefix = service && `${(await catalog.read()).get(SERVICES, service).id}/`;
        const { items, ...page } = await list(APPLICATIONS, request, ({ id }) => id.startsWith(prefix));
        return { applications: items, ...page };
      },
    },

    createRule: {
      roles: ADMINS_ONLY,
      handle: async ({ rule }) => named('rule', await catalog.create(RULES, given('rule', rule))),
    },
    getRule: { roles: OPERATORS, handle: async ({ id }) => ({ rule: (await catalog.read()).get(RULES, id) }) },
    updateRule: {
      roles: ADMINS_ONLY,
      handle: async ({ rule }) => named('rule', await catalog.update(RULES, given('rule', rule))),
    },
    deleteRule: { roles: ADMINS_ONLY, handle: (request) => catalog.delete(RULES, request) },
    listRules: {
      roles: OPERATORS,
      async handle({ application, ...request }) {
        const owner = application && (await catalog.read()).get(APPLICATIONS, application).id;
        const { items, ...page } = await list(RULES, request, (rule) => !owner || rule.application === owner);
        return { rules: items, ...page };
      },
    },

    importCatalog: {
      roles: ADMINS_ONLY,
      handle: ({ file, ...options }) => catalog.replace(parseCatalog(file), options),
    },
    exportCatalog: {
      roles: OPERATORS,
      async handle({ revision }) {
        const snapshot = await catalog.read(revision);
        return { file: formatCatalog(snapshot.catalog), revision: snapshot.revision };
      },
    },
    watchCatalog: {
      roles: EVERYONE,
      handle: (request, { role, signal }) => watchCatalog(replica.watch(signal), request, role),
    },
  };
}

export function given<Value>(field: string, value: Value | undefined): Value {
  if (value === undefined) throw new FlowsieveError('bad-input', `the request has no "${field}"`);
  return value;
}

function named<Name extends string, Item>(
  name: Name,
  { item, revision }: { item: Item; revision: number },
): Record<Name, Item> & { revision: number } {
  return { ...({ [name]: item } as Record<Name, Item>), revision };
}
