import { IpProtocol, isIpv4, PrefixTable } from '@flowsieve/packets';
import {
  type Application,
  applicationPath,
  type Catalog,
  DECISIVE_PROTOCOLS,
  type Endpoint,
  OTHER_APPLICATION,
  type Protocol,
} from './catalog.ts';
import { DomainTable } from './domain-table.ts';

export type NameSource = 'server-name' | 'http-host';
export const RULE_BASES = ['server-name', 'http-host', 'dns', 'address', 'protocol', 'unlisted-name'] as const;
export type RuleBasis = (typeof RULE_BASES)[number];

export interface RuleMatch {
  application: Pick<Application, 'service' | 'id'>;
  basis: RuleBasis;
}

/** The DNS answer that led a device to an address. */
export interface Resolution {
  name: string;
  application: Application | undefined;
}

/** What a probe has seen of one flow. */
export interface Evidence {
  ipProtocol: number;
  /** Its address. The array may be filled again for the next flow. */
  server: Int32Array;
  serverPort: number;
  protocol: Protocol | undefined;
  name: string | undefined;
  nameSource: NameSource;
  resolution: Resolution | undefined;
}

interface EndpointRule extends Endpoint {
  application: Application;
}

const HTTP_PORT = 80;
const HTTPS_PORT = 443;
const MEDIA_PROTOCOLS = new Set<Protocol | undefined>(['stun', 'rtp', 'dtls']);
const DECISIVE = new Set<Protocol | undefined>(DECISIVE_PROTOCOLS);

/** Whether the match settles both levels. A protocol that many applications use leaves the application open. */
export function isConclusive({ application, basis }: RuleMatch): boolean {
  return basis !== 'protocol' || application.id !== OTHER_APPLICATION;
}

/** A catalog's rules, indexed for matching. */
export class RuleSet {
  private readonly domains: DomainTable<Application>;
  private readonly endpoints: PrefixTable<EndpointRule>;
  private readonly protocols: Map<Protocol | undefined, Application>;
  private readonly media: Map<Application | undefined, Application>;
  private readonly echPublicNames: Set<string>;
  private readonly unlistedSites: Application | undefined;

  constructor({ applications, echPublicNames, unlistedSites }: Catalog) {
    const byPath = new Map(applications.map((application) => [applicationPath(application), application]));
    const owned = <Key>(keysOf: (application: Application) => Key[]): [Key, Application][] =>
      applications.flatMap((application) => keysOf(application).map((key): [Key, Application] => [key, application]));
    this.domains = new DomainTable(owned(({ domains }) => domains));
    this.protocols = new Map(owned(({ protocols }) => protocols));
    this.media = new Map(owned(({ mediaOf }) => mediaOf.map((path) => byPath.get(path))));
    this.endpoints = new PrefixTable(
      owned(({ endpoints }) => endpoints)
        .map(([{ addresses, transport, ports, hosts }, application]): EndpointRule => ({
          addresses,
          transport,
          ports,
          hosts,
          application,
        }))
        .sort((a, b) => conditionCount(b) - conditionCount(a))
        .flatMap((rule) => rule.addresses.map((prefix) => [prefix, rule] as const)),
    );
    this.echPublicNames = new Set(echPublicNames);
    this.unlistedSites = unlistedSites === undefined ? undefined : byPath.get(unlistedSites);
  }

  findByName(name: string): Application | undefined {
    return this.domains.find(name);
  }

  /** The strongest rule for a flow. docs/catalog.md gives the order. */
  match(evidence: Evidence): RuleMatch | undefined {
    const byProtocol = this.protocols.get(evidence.protocol);
    if (byProtocol && DECISIVE.has(evidence.protocol)) return { application: byProtocol, basis: 'protocol' };

    const name = evidence.name === undefined || this.echPublicNames.has(evidence.name) ? undefined : evidence.name;
    // A flow's own name overrules DNS even when it matches nothing, because one address serves many sites.
    const byName = name === undefined ? evidence.resolution?.application : this.domains.find(name);
    const nameBasis = name === undefined ? 'dns' : evidence.nameSource;
    const isListed = byName !== undefined && byName !== this.unlistedSites;
    if (isListed && name !== undefined) return this.withMedia(byName, nameBasis, evidence);

    const endpoint = this.endpoints.find(evidence.server, 0, (rule) => accepts(rule, evidence));
    if (isListed && !endpoint?.ports) return this.withMedia(byName, nameBasis, evidence);
    if (endpoint && (endpoint.ports || name === undefined || !byName)) {
      return this.withMedia(endpoint.application, 'address', evidence);
    }
    if (byProtocol) return { application: byProtocol, basis: 'protocol' };

    if (!isWeb(evidence)) return undefined;
    if (byName) return { application: byName, basis: nameBasis };
    if (name !== undefined && this.unlistedSites) return { application: this.unlistedSites, basis: 'unlisted-name' };
    return undefined;
  }

  private withMedia(application: Application, basis: RuleBasis, evidence: Evidence): RuleMatch {
    const isMedia =
      MEDIA_PROTOCOLS.has(evidence.protocol) || (evidence.ipProtocol === IpProtocol.udp && !isWeb(evidence));
    return { application: isMedia ? (this.media.get(application) ?? application) : application, basis };
  }
}

function isWeb({ serverPort, protocol, name, nameSource }: Evidence): boolean {
  if (serverPort === HTTPS_PORT || serverPort === HTTP_PORT) return true;
  return protocol === 'quic' || (name !== undefined && nameSource === 'http-host');
}

function conditionCount({ transport, ports, hosts }: Endpoint): number {
  return (ports ? 4 : 0) + (hosts ? 2 : 0) + (transport ? 1 : 0);
}

function accepts({ transport, ports, hosts }: Endpoint, evidence: Evidence): boolean {
  const { ipProtocol, serverPort, server } = evidence;
  if (transport && IpProtocol[transport] !== ipProtocol) return false;
  if (ports && !ports.some(([first, last]) => first <= serverPort && serverPort <= last)) return false;
  if (!hosts) return true;
  const isVersion4 = isIpv4(server, 0);
  const host = server[3] & (isVersion4 ? 0xff : 0xffff);
  return hosts.some((listed) => listed.isIpv4 === isVersion4 && listed.value === host);
}
