import { applicationPath, type Catalog, type Endpoint } from '../catalog.ts';
import { DSCP_BY_NAME, FORMAT_VERSION } from './schema.ts';

export { checkCatalog } from './check-catalog.ts';

export interface WrittenEndpoint {
  addresses: string[];
  transport?: string;
  ports?: string[];
  hosts?: string[];
}

/** The data of a catalog file, with undefined for what the file leaves out. */
export function documentOf({ services, applications, echPublicNames, unlistedSites }: Catalog): object {
  return {
    version: FORMAT_VERSION,
    services: Object.fromEntries(
      services.map((service) => [
        service.id,
        {
          class: service.class,
          dscp: dscpName(service.dscp),
          needs: service.needs,
          sensitive: service.sensitive || undefined,
        },
      ]),
    ),
    echPublicNames: unlessEmpty(echPublicNames),
    unlistedSites,
    applications: Object.fromEntries(
      applications.map((application) => [
        applicationPath(application),
        {
          name: application.name,
          domains: unlessEmpty(application.domains),
          endpoints: unlessEmpty(application.endpoints.map(writtenEndpoint)),
          mediaOf: unlessEmpty(application.mediaOf),
          protocols: unlessEmpty(application.protocols),
        },
      ]),
    ),
  };
}

export function dscpName(dscp: number): string {
  return [...DSCP_BY_NAME].find(([, value]) => value === dscp)?.[0].toUpperCase() ?? String(dscp);
}

export function writtenEndpoint({ addresses, transport, ports, hosts }: Endpoint): WrittenEndpoint {
  return {
    addresses,
    transport,
    ports: ports?.map(([first, last]) => (first === last ? String(first) : `${first}-${last}`)),
    hosts: hosts?.map(({ isIpv4, value }) => (isIpv4 ? `x.x.x.${value}` : `x::${value.toString(16)}`)),
  };
}

export function unlessEmpty<List extends string | unknown[]>(list: List): List | undefined {
  return list.length > 0 ? list : undefined;
}
