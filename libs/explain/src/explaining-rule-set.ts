import {
  type Application,
  applicationPath,
  type Catalog,
  type RuleBasis,
  type RuleMatch,
  RuleSet,
} from '@flowsieve/catalog';

type Evidence = Parameters<RuleSet['match']>[0];

export interface RuleExplanation {
  basis: RuleBasis;
  /** The name or the protocol that the flow showed. Null for an address. */
  seen: string | null;
  /** The catalog's entry: a domain, an endpoint or a protocol. Null for an unlisted name, or a match by its alias. */
  entry: string | null;
  /** The application that has the entry, as `service/application`. */
  entry_of: string;
  /** The one that the rule gives. It differs where another takes over the first one's calls. */
  gives: string;
}

/** Matches like any rule set, and remembers which of the catalog's entries each match came from. */
export class ExplainingRuleSet extends RuleSet {
  private readonly evidence = new WeakMap<RuleMatch, Evidence>();
  /** Here each domain and each prefix is an application of its own, whose name is that entry. */
  private readonly entries: RuleSet;

  constructor(catalog: Catalog) {
    super(catalog);
    this.entries = new RuleSet({
      ...catalog,
      unlistedSites: undefined,
      applications: catalog.applications.flatMap(oneForEachEntry),
    });
  }

  override match(evidence: Evidence): RuleMatch | undefined {
    const match = super.match(evidence);
    if (match) this.evidence.set(match, { ...evidence, server: evidence.server.slice() });
    return match;
  }

  explain(match: RuleMatch | undefined): RuleExplanation | null {
    const evidence = match && this.evidence.get(match);
    if (!evidence) return null;
    const { basis } = match;
    const gives = applicationPath(match.application);
    if (basis === 'protocol')
      return { basis, seen: evidence.protocol ?? null, entry: evidence.protocol ?? null, entry_of: gives, gives };
    const seen = basis === 'address' ? undefined : basis === 'dns' ? evidence.resolution?.name : evidence.name;
    const entry = seen === undefined ? this.endpointOf(evidence) : this.entries.findByName(seen);
    // A DNS answer may match by an alias, which is not kept.
    const owner = entry ?? (basis === 'dns' ? evidence.resolution?.application : undefined) ?? match.application;
    return { basis, seen: seen ?? null, entry: entry?.name ?? null, entry_of: applicationPath(owner), gives };
  }

  private endpointOf(evidence: Evidence): Application | undefined {
    const byAddressAlone = { ...evidence, name: undefined, resolution: undefined, protocol: undefined };
    return this.entries.match(byAddressAlone)?.application as Application | undefined;
  }
}

function oneForEachEntry({ service, id, domains, endpoints }: Application): Application[] {
  const bare = { service, id, domains: [], endpoints: [], mediaOf: [], protocols: [] };
  return [
    ...domains.map((domain) => ({ ...bare, name: domain, domains: [domain] })),
    ...endpoints.flatMap((endpoint) =>
      endpoint.addresses.map((prefix) => {
        const ports = endpoint.ports?.map(([first, last]) => (first === last ? first : `${first}-${last}`));
        const hosts = endpoint.hosts?.map(({ isIpv4, value }) => (isIpv4 ? `.${value}` : `:${value.toString(16)}`));
        const name = [
          prefix,
          endpoint.transport,
          ports && `ports ${ports.join(',')}`,
          hosts && `hosts ${hosts.join(',')}`,
        ];
        return { ...bare, name: name.filter(Boolean).join(' '), endpoints: [{ ...endpoint, addresses: [prefix] }] };
      }),
    ),
  ];
}
