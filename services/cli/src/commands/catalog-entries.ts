import { FlowsieveError } from '@flowsieve/errors';
import { Application, CatalogServiceService, type Endpoint, Rule, Service } from '@flowsieve/proto/catalog';
import type { Calls } from '@flowsieve/rpc';
import { type ApiOptions, withApi } from '../api-client.ts';
import { allPages, type ListOptions, printList } from '../listing.ts';
import { note, printJson } from '../terminal.ts';

const LISTS = ['domains', 'protocols', 'mediaOf'] as const;
const FIELDS = {
  service: ['class', 'dscp', 'delayMs', 'jitterMs', 'lossPercent', 'sensitive'],
  application: ['name', ...LISTS],
  rule: ['application'],
};
const RULE_MATCHES = new Map([
  ['domain', 'domain'],
  ['protocol', 'protocol'],
  ['media-of', 'mediaOf'],
  ['ech-public-name', 'echPublicName'],
]);
const UNLISTED_SITES = 'unlisted-sites';

type Kind = keyof typeof FIELDS;
type Fields = Partial<Omit<Service, 'needs'> & Service['needs'] & Application & Pick<Rule, 'application'>>;

export function listEntries(kind: string, options: ApiOptions & ListOptions & { of?: string }): Promise<void> {
  const { of = '' } = options;
  if (kind === 'services' && of) throw new FlowsieveError('bad-usage', '--of is for applications and rules');
  return withCatalog(options, async (calls) => {
    if (kind === 'services') {
      await printList(await allPages(calls.listServices, ({ services }) => services), options, {
        service: ({ id }) => id,
        class: (service) => service.class,
        dscp: ({ dscp }) => dscp,
        'delay ms': ({ needs }) => needs?.delayMs ?? '',
        'jitter ms': ({ needs }) => needs?.jitterMs ?? '',
        'loss %': ({ needs }) => needs?.lossPercent ?? '',
        sensitive: ({ sensitive }) => (sensitive ? 'yes' : ''),
      });
    } else if (kind === 'applications') {
      const items = await allPages(
        (page) => calls.listApplications({ ...page, service: of }),
        (page) => page.applications,
      );
      await printList(items, options, {
        application: ({ id }) => id,
        name: ({ name }) => name,
        rules: (each) => each.domains.length + each.endpoints.length + each.protocols.length + each.mediaOf.length,
      });
    } else {
      await printList(
        await allPages(
          (page) => calls.listRules({ ...page, application: of }),
          (page) => page.rules,
        ),
        options,
        {
          rule: ({ id }) => id,
          application: ({ application }) => application,
          endpoint: ({ endpoint }) => (endpoint ? describeEndpoint(endpoint) : ''),
        },
      );
    }
  });
}

export function showEntry(id: string, options: ApiOptions): Promise<void> {
  return withCatalog(options, async (calls) => {
    const get = { service: calls.getService, application: calls.getApplication, rule: calls.getRule }[kindOf(id)];
    await printJson(Object.values(await get({ id: await storedId(id) }))[0]);
  });
}

export function addEntry(id: string, options: ApiOptions & Fields & { restore?: boolean }): Promise<void> {
  const { restore = false } = options;
  return edit('added', id, options, {
    service: (calls) => calls.createService({ service: serviceOf(id, options), restore }),
    application: (calls) => calls.createApplication({ application: applicationOf(id, options), restore }),
    rule: (calls) => calls.createRule({ rule: Rule.create({ application: options.application, ...matchOf(id) }) }),
  });
}

export function setEntry(id: string, options: ApiOptions & Fields): Promise<void> {
  if (
    !Object.values(FIELDS)
      .flat()
      .some((field) => field in options)
  ) {
    throw new FlowsieveError('bad-usage', 'give a field to set; --help lists them');
  }
  const clear = LISTS.filter((list) => options[list]?.length === 0);
  return edit('set', id, options, {
    service: (calls) => calls.updateService({ service: serviceOf(id, options) }),
    application: (calls) => calls.updateApplication({ application: applicationOf(id, options), clear }),
    rule: async (calls) =>
      calls.updateRule({
        rule: Rule.create({ id: await storedId(id), application: options.application, etag: options.etag }),
      }),
  });
}

export function removeEntry(id: string, options: ApiOptions & { force?: boolean; etag?: string }): Promise<void> {
  const { etag = '', force = false } = options;
  return edit('removed', id, options, {
    service: (calls) => calls.deleteService({ id, etag, force }),
    application: (calls) => calls.deleteApplication({ id, etag }),
    rule: async (calls) => calls.deleteRule({ id: await storedId(id), etag }),
  });
}

function edit(
  verb: string,
  id: string,
  options: ApiOptions,
  byKind: Record<Kind, (calls: Calls<CatalogServiceService>) => Promise<{ revision: number }>>,
): Promise<void> {
  const kind = kindOf(id);
  const stray = Object.values(FIELDS)
    .flat()
    .find((field) => field in options && !FIELDS[kind].includes(field));
  if (stray) throw new FlowsieveError('bad-usage', `the ${kind} ${id} has no field "${stray}"`);
  return withCatalog(options, async (calls) => {
    const { revision } = await byKind[kind](calls);
    note(`${verb} the ${kind} ${id}; the catalog is at revision ${revision}`);
  });
}

function withCatalog(options: ApiOptions, work: (calls: Calls<CatalogServiceService>) => Promise<void>): Promise<void> {
  return withApi(options, (api) => work(api.calls(CatalogServiceService)));
}

function kindOf(id: string): Kind {
  if (id.includes(':') || id === UNLISTED_SITES) return 'rule';
  return id.includes('/') ? 'application' : 'service';
}

function serviceOf(id: string, { dscp, sensitive, delayMs, jitterMs, lossPercent, etag, ...rest }: Fields): Service {
  return Service.create({ id, class: rest.class, dscp, sensitive, needs: { delayMs, jitterMs, lossPercent }, etag });
}

function applicationOf(id: string, { name, domains, protocols, mediaOf, etag }: Fields): Application {
  return Application.create({ id, name, domains, protocols, mediaOf, etag });
}

function matchOf(id: string): Partial<Rule> {
  if (id === UNLISTED_SITES) return { unlistedSites: true };
  const [, prefix, value] = /^([^:]*):(.*)$/s.exec(id) ?? [];
  if (prefix === 'endpoint') return { endpoint: parseEndpointRule(value) };
  const match = RULE_MATCHES.get(prefix);
  if (match) return { [match]: value };
  throw new FlowsieveError('bad-usage', `a rule starts with one of ${[...RULE_MATCHES.keys(), 'endpoint'].join(', ')}`);
}

/** An endpoint's id is a hash, but it may also be named as it was added. */
async function storedId(id: string): Promise<string> {
  if (!/^endpoint:.*[.:]/.test(id)) return id;
  const { RULES } = await import('@flowsieve/catalog-store');
  return RULES.complete(Rule.create({ application: 'any', ...matchOf(id) })).id;
}

/** Reads words such as `192.0.2.0/24,udp,3478-3481`, whose forms tell them apart. */
function parseEndpointRule(text: string): Endpoint {
  const endpoint: Endpoint = { addresses: [], transport: '', ports: [], hosts: [] };
  for (const word of text.split(/[\s,]+/).filter(Boolean)) {
    if (/^(tcp|udp)$/i.test(word) && !endpoint.transport) endpoint.transport = word;
    else if (/^[\d-]+$/.test(word)) endpoint.ports.push(word);
    else (/^x/i.test(word) ? endpoint.hosts : endpoint.addresses).push(word);
  }
  return endpoint;
}

function describeEndpoint({ addresses, transport, ports, hosts }: Endpoint): string {
  const shown = addresses.length > 2 ? [addresses[0], `(and ${addresses.length - 1} more)`] : addresses;
  return [...shown, transport, ...ports, ...hosts].filter(Boolean).join(' ');
}
