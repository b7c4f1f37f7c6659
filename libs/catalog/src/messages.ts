// The catalog as the gRPC API carries it.
import type * as api from '@flowsieve/proto/catalog';
import { applicationPath, type Catalog, type Endpoint, PROTOCOLS } from './catalog.ts';
import { checkCatalog, checkValue } from './file/check-catalog.ts';
import { dscpName, unlessEmpty, type WrittenEndpoint, writtenEndpoint } from './file/document.ts';
import { domain, endpoint, FORMAT_VERSION } from './file/schema.ts';

export function catalogToMessage({ services, applications, echPublicNames, unlistedSites }: Catalog): api.Catalog {
  return {
    services: services.map((service) => ({ ...service, dscp: dscpName(service.dscp), etag: '' })),
    applications: applications.map((application) => ({
      id: applicationPath(application),
      name: application.name,
      domains: application.domains,
      endpoints: application.endpoints.map(endpointToMessage),
      mediaOf: application.mediaOf,
      protocols: application.protocols,
      etag: '',
    })),
    echPublicNames,
    unlistedSites: unlistedSites ?? '',
  };
}

/** Checks it as a file is checked. */
export function catalogFromMessage({ services, applications, echPublicNames, unlistedSites }: api.Catalog): Catalog {
  return checkCatalog({
    version: FORMAT_VERSION,
    services: Object.fromEntries(
      services.map(({ id, dscp, needs, sensitive, class: name }) => [id, { class: name, dscp, needs, sensitive }]),
    ),
    applications: Object.fromEntries(
      applications.map(({ id, name, domains, endpoints, mediaOf, protocols }) => [
        id,
        { name, domains, endpoints: endpoints.map(endpointFromMessage), mediaOf, protocols },
      ]),
    ),
    echPublicNames,
    unlistedSites: unlessEmpty(unlistedSites),
  });
}

/** A probe may be months older than the cluster, and cannot match a signature that it does not have. */
export function withoutUnknownProtocols(message: api.Catalog): api.Catalog {
  const known = new Set<string>(PROTOCOLS);
  const applications = message.applications.map((application) => ({
    ...application,
    protocols: application.protocols.filter((protocol) => known.has(protocol)),
  }));
  return { ...message, applications };
}

/** As the catalog spells it: in lower case and ASCII, with no final dot. */
export function normalDomain(written: string): string {
  return checkValue(domain, written);
}

export function normalEndpoint(written: api.Endpoint): api.Endpoint {
  return endpointToMessage(checkValue(endpoint, endpointFromMessage(written)));
}

function endpointToMessage(value: Endpoint): api.Endpoint {
  const { addresses, transport = '', ports = [], hosts = [] } = writtenEndpoint(value);
  return { addresses, transport, ports, hosts };
}

function endpointFromMessage({ addresses, transport, ports, hosts }: api.Endpoint): WrittenEndpoint {
  return { addresses, transport: unlessEmpty(transport), ports: unlessEmpty(ports), hosts: unlessEmpty(hosts) };
}
