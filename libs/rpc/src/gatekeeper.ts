import { type Metadata, status, type StatusObject } from '@grpc/grpc-js';
import type { Role, Tokens } from './tokens.ts';

/** From one address. Far above what a dashboard, a script or a NAT full of gateways sends. */
const MAX_CALLS_PER_SECOND = 2000;
/** Load balancers cannot send a token, and learn only that the server is up. */
const HEALTH_PATH = '/grpc.health.v1.Health/';

export type Refusal = Pick<StatusObject, 'code' | 'details'>;

/** Decides from a call's headers, before its body is read, whether it may go on. */
export class Gatekeeper {
  private readonly tokens: Tokens | undefined;
  private readonly allowed = new Map<string, readonly Role[]>();
  private readonly callsByCaller = new Map<string, number>();
  private second = 0;

  /** Without tokens, every caller is an administrator. */
  constructor(tokens: Tokens | undefined) {
    this.tokens = tokens;
  }

  /** A method that is not named here, such as reflection, is open to any role. */
  restrict(path: string, roles: readonly Role[]): void {
    this.allowed.set(path, [...new Set<Role>([...roles, 'admin'])]);
  }

  roleOf(metadata: Metadata): Role | undefined {
    return this.tokens ? this.tokens.roleOf(metadata.get('authorization').at(0)?.toString()) : 'admin';
  }

  refusal(path: string, peer: string, metadata: Metadata): Refusal | undefined {
    const role = this.roleOf(metadata);
    if (this.countCall(peer, role) > MAX_CALLS_PER_SECOND) {
      return { code: status.RESOURCE_EXHAUSTED, details: `over ${MAX_CALLS_PER_SECOND} calls a second` };
    }
    if (path.startsWith(HEALTH_PATH)) return undefined;
    if (!role) return { code: status.UNAUTHENTICATED, details: 'the token is missing or wrong' };
    const roles = this.allowed.get(path);
    if (!roles || roles.includes(role)) return undefined;
    return { code: status.PERMISSION_DENIED, details: `this call is for ${roles.join(' or ')}, and not for ${role}` };
  }

  /** By role too, so that strangers behind the same load balancer use up nobody's share. */
  private countCall(peer: string, role: Role | undefined): number {
    const second = Math.floor(performance.now() / 1000);
    if (second !== this.second) this.callsByCaller.clear();
    this.second = second;
    const caller = peer.replace(/:\d+$/, ` ${role ?? ''}`);
    const count = (this.callsByCaller.get(caller) ?? 0) + 1;
    this.callsByCaller.set(caller, count);
    return count;
  }
}
