import {
  type Application,
  applicationPath,
  type Catalog,
  ID_PATTERN,
  type Service,
  UNKNOWN_SERVICE,
} from '../catalog.ts';
import { PRIVATE_SERVICE } from '../privacy.ts';
import type { CatalogFile } from './schema.ts';

/** Refuses the value at a path of the file. */
export type Refuse = (path: PropertyKey[], cause: string) => never;

const ID_FORM = 'letters, digits and inner hyphens, at most 63';
/** Each service has a topic and metrics of its own. */
const MAX_SERVICES = 256;
const MAX_APPLICATIONS = 10_000;

/** Checks what the schema cannot see: that references resolve, and that no two applications claim one rule. */
export function linkCatalog(file: CatalogFile, refuse: Refuse): Catalog {
  if (Object.keys(file.services).length > MAX_SERVICES) refuse(['services'], `at most ${MAX_SERVICES} are allowed`);
  if (Object.keys(file.applications).length > MAX_APPLICATIONS) {
    refuse(['applications'], `at most ${MAX_APPLICATIONS} are allowed`);
  }
  const owners = new Map<string, string>();
  const claim = (what: string, owner: string, path: PropertyKey[]): void => {
    const earlier = owners.get(what) ?? owner;
    if (earlier !== owner) refuse(path, `${what} is already under ${earlier}`);
    owners.set(what, owner);
  };

  const services = Object.entries(file.services).map(([key, fields]): Service => {
    const id = key.trim().toLowerCase();
    if (!ID_PATTERN.test(id)) refuse(['services', key], `a service id has only ${ID_FORM}`);
    if (id === UNKNOWN_SERVICE || id === PRIVATE_SERVICE) refuse(['services', key], `the id "${id}" is reserved`);
    claim(`service ${id}`, key, ['services', key]);
    return { id, ...fields };
  });

  const applications = Object.entries(file.applications).map(([key, fields]): Application => {
    const at = ['applications', key];
    const parts = key.split('/').map((part) => part.trim().toLowerCase());
    if (parts.length !== 2 || !ID_PATTERN.test(parts[1])) refuse(at, `expected service/application, in ${ID_FORM}`);
    const [service, id] = parts;
    if (!owners.has(`service ${service}`)) refuse(at, `there is no service "${service}"`);
    claim(`application ${service}/${id}`, key, at);
    for (const [index, domain] of fields.domains.entries()) claim(`domain ${domain}`, key, [...at, 'domains', index]);
    for (const protocol of fields.protocols) claim(`protocol ${protocol}`, key, [...at, 'protocols']);
    for (const path of fields.mediaOf) claim(`the media of ${path}`, key, [...at, 'mediaOf']);
    for (const [index, { addresses, ...conditions }] of fields.endpoints.entries()) {
      for (const address of addresses) {
        const narrowing = Object.keys(conditions).length > 0 ? ` ${JSON.stringify(conditions)}` : '';
        claim(`endpoint ${address}${narrowing}`, key, [...at, 'endpoints', index]);
      }
    }
    return { service, id, ...fields };
  });

  const paths = new Set(applications.map(applicationPath));
  const requireApplication = (path: string, at: PropertyKey[]): void => {
    if (!paths.has(path)) refuse(at, `there is no application "${path}"`);
  };
  for (const [key, { mediaOf }] of Object.entries(file.applications)) {
    for (const path of mediaOf) requireApplication(path, ['applications', key, 'mediaOf']);
  }
  if (file.unlistedSites !== undefined) requireApplication(file.unlistedSites, ['unlistedSites']);
  return { services, applications, echPublicNames: file.echPublicNames, unlistedSites: file.unlistedSites };
}
