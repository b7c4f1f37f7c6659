import { normalDomain, normalEndpoint } from '@flowsieve/catalog/messages';
import { FlowsieveError } from '@flowsieve/errors';
import type { Application, Catalog, Rule } from '@flowsieve/proto/catalog';
import { fingerprintOf } from '../digest.ts';
import { type Collection, normalId } from './collection.ts';

type Match = Omit<Rule, 'id' | 'application' | 'etag'>;

const MATCHES = ['domain', 'endpoint', 'protocol', 'mediaOf', 'echPublicName', 'unlistedSites'] as const;

/** A view of the applications' lists. A rule's id is made from what it matches, so it can never mean anything else. */
export const RULES: Collection<Rule> = {
  noun: 'rule',
  list: ({ applications, echPublicNames, unlistedSites }) => [
    ...applications.flatMap(({ id, domains, endpoints, protocols, mediaOf }) => [
      ...domains.map((domain) => ruleOf(id, { domain })),
      ...endpoints.map((endpoint) => ruleOf(id, { endpoint })),
      ...protocols.map((protocol) => ruleOf(id, { protocol })),
      ...mediaOf.map((path) => ruleOf(id, { mediaOf: path })),
    ]),
    ...echPublicNames.map((echPublicName) => ruleOf('', { echPublicName })),
    ...(unlistedSites ? [ruleOf(unlistedSites, { unlistedSites: true })] : []),
  ],

  complete(rule) {
    if (matchCount(rule) !== 1 || rule.protocol?.trim() === '' || rule.mediaOf?.trim() === '')
      throw new FlowsieveError('bad-input', `a rule has one of ${MATCHES.join(', ')}`);
    if (Boolean(rule.application) === Boolean(rule.echPublicName)) {
      throw new FlowsieveError('bad-input', 'a rule names its application, unless it is an ECH public name');
    }
    return ruleOf(normalId(rule.application), normalMatch(rule));
  },

  merge: (old, patch) =>
    RULES.complete({
      ...(matchCount(patch) > 0 ? patch : old),
      application: patch.application || (patch.echPublicName ? '' : old.application),
    }),

  put(draft, rule, old) {
    if (old) RULES.remove(draft, old, {});
    if (rule.echPublicName) draft.echPublicNames.push(rule.echPublicName);
    else if (rule.domain) ownerOf(draft, rule).domains.push(rule.domain);
    else if (rule.endpoint) ownerOf(draft, rule).endpoints.push(rule.endpoint);
    else if (rule.protocol) ownerOf(draft, rule).protocols.push(rule.protocol);
    else if (rule.mediaOf) ownerOf(draft, rule).mediaOf.push(rule.mediaOf);
    else draft.unlistedSites = ownerOf(draft, rule).id;
  },

  remove(draft, rule) {
    draft.echPublicNames = draft.echPublicNames.filter((name) => name !== rule.echPublicName);
    if (rule.unlistedSites) draft.unlistedSites = '';
    if (!rule.application) return;
    const owner = ownerOf(draft, rule);
    owner.domains = owner.domains.filter((domain) => domain !== rule.domain);
    owner.endpoints = owner.endpoints.filter((endpoint) => idOf({ endpoint }) !== rule.id);
    owner.protocols = owner.protocols.filter((protocol) => protocol !== rule.protocol);
    owner.mediaOf = owner.mediaOf.filter((path) => path !== rule.mediaOf);
  },
};

function ruleOf(application: string, match: Match): Rule {
  return { id: idOf(match), application, ...match, etag: '' };
}

function idOf({ domain, endpoint, protocol, mediaOf, echPublicName }: Match): string {
  if (domain) return `domain:${domain}`;
  if (endpoint) return `endpoint:${fingerprintOf(endpoint)}`;
  if (protocol) return `protocol:${protocol}`;
  if (mediaOf) return `media-of:${mediaOf}`;
  return echPublicName ? `ech-public-name:${echPublicName}` : 'unlisted-sites';
}

function normalMatch({ domain, endpoint, protocol, mediaOf, echPublicName }: Match): Match {
  if (domain) return { domain: normalDomain(domain) };
  if (endpoint) return { endpoint: normalEndpoint(endpoint) };
  if (protocol) return { protocol: normalId(protocol) };
  if (mediaOf) return { mediaOf: normalId(mediaOf) };
  return echPublicName ? { echPublicName: normalDomain(echPublicName) } : { unlistedSites: true };
}

function matchCount(rule: Rule): number {
  return MATCHES.filter((name) => rule[name]).length;
}

function ownerOf(draft: Catalog, rule: Rule): Application {
  const owner = draft.applications.find(({ id }) => id === rule.application);
  if (owner) return owner;
  throw new FlowsieveError('not-found', `there is no application "${rule.application}"`);
}
