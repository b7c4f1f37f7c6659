import { createHash, randomUUID } from 'node:crypto';
import { FlowsieveError } from '@flowsieve/errors';

/** `service` is the cluster's own programs. */
export const ROLES = ['probe', 'reader', 'service', 'admin'] as const;
export type Role = (typeof ROLES)[number];

/** Too long to guess at the rate that a server allows. */
const MIN_TOKEN_CHARACTERS = 16;

/** Bearer tokens and their roles. They are kept as hashes, so that the time of a look-up tells nothing of them. */
export class Tokens {
  private readonly roles = new Map<string, Role>();

  constructor(tokens: Iterable<readonly [Role, string]>) {
    for (const [role, token] of tokens) {
      if (token.length < MIN_TOKEN_CHARACTERS) {
        throw new FlowsieveError('bad-input', `a ${role} token has under ${MIN_TOKEN_CHARACTERS} characters`);
      }
      const earlier = this.roles.get(digest(token)) ?? role;
      if (earlier !== role) throw new FlowsieveError('bad-input', `${earlier} and ${role} have the same token`);
      this.roles.set(digest(token), role);
    }
  }

  /** Makes up a token. */
  grant(role: Role): string {
    const token = randomUUID();
    this.roles.set(digest(token), role);
    return token;
  }

  /** Takes the value of an `authorization` header. */
  roleOf(authorization: string | undefined): Role | undefined {
    const token = /^bearer +(\S+)$/i.exec(authorization ?? '')?.[1];
    return token === undefined ? undefined : this.roles.get(digest(token));
  }
}

/** Reads lines of a role and a token. A role may have several, so that a token can be replaced without a gap. */
export function parseTokens(text: string): Tokens {
  const tokens = text.split(/\r\n?|\n/).flatMap((line, index): [Role, string][] => {
    if (/^\s*(#|$)/.test(line)) return [];
    const [, name, token] = /^\s*(\w+)[\s:=,;]+(\S+)\s*$/.exec(line) ?? ['', '', ''];
    const role = ROLES.find((each) => each === name.toLowerCase());
    if (role) return [[role, token]];
    throw new FlowsieveError('bad-input', `line ${index + 1}: expected a role (${ROLES.join(', ')}), then its token`);
  });
  if (tokens.length === 0) throw new FlowsieveError('bad-input', 'it has no tokens');
  return new Tokens(tokens);
}

function digest(token: string): string {
  return createHash('sha256').update(token).digest('base64');
}
