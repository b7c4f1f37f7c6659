// Networks of namespaces for tests and benchmarks. They need root, and vanish with this process.
import { execFileSync } from 'node:child_process';
import { openSync } from 'node:fs';
import { loadSystemLibrary } from '@flowsieve/native';

const CLONE_NEWNET = 0x40000000;
const libc = loadSystemLibrary(['libc.so.6'], 'the gateway tests need Linux with glibc');
const unshare: (flags: number) => number = libc.func('int unshare(int)');
const setns: (fd: number, kind: number) => number = libc.func('int setns(int, int)');

/**
 * A new network namespace. The main thread moves between these and never returns to the machine's own, so no packet
 * or rule can end up there. Sockets and child processes stay in the one where they were made.
 */
export class Namespace {
  private readonly fd: number;

  constructor() {
    if (unshare(CLONE_NEWNET) !== 0) throw new Error('making a network namespace needs root');
    this.fd = openSync('/proc/thread-self/ns/net', 'r');
    // Without these, new links would chatter, and their IPv6 addresses would not work at once.
    this.run(`ip link set lo up; cd /proc/sys/net/ipv6/conf/default; echo 0 >accept_dad; echo 0 >router_solicitations`);
  }

  enter(): void {
    if (setns(this.fd, CLONE_NEWNET) !== 0) throw new Error('cannot enter the namespace');
  }

  run(script: string): string {
    this.enter();
    return execFileSync('sh', ['-ec', script], { encoding: 'utf8', stdio: 'pipe', maxBuffer: 1 << 26 });
  }

  /** A veth pair, with both ends up. */
  link(name: string, other: Namespace, otherName: string): void {
    this.run(`ip link add ${name} up type veth peer name ${otherName} netns /proc/${process.pid}/fd/${other.fd}`);
    other.run(`ip link set ${otherName} up`);
  }
}

/** A link from `send` to `receive` that carries nothing of its own, and frames as large as offloading makes. */
export function quietLink(): Namespace {
  const namespace = new Namespace();
  namespace.run(`echo 1 >/proc/sys/net/ipv6/conf/default/disable_ipv6
    ip link add send mtu 65535 up type veth peer name receive mtu 65535
    ip link set receive up`);
  return namespace;
}

export type Family = 'IPv4' | 'IPv6';

export const HOME = { IPv4: '192.168.1.2', IPv6: 'fd00:1::2' };
export const SERVER = { IPv4: '203.0.113.2', IPv6: '2001:db8:2::2' };
export const LAN_MAC = '02:00:00:00:00:01';

/** home (eth0) to (lan) gateway (wan) to (eth0) internet. */
export class HomeNetwork {
  readonly home = new Namespace();
  readonly gateway = new Namespace();
  readonly internet = new Namespace();

  constructor(hasNat: boolean) {
    const { home, gateway, internet } = this;
    gateway.link('lan', home, 'eth0');
    gateway.link('wan', internet, 'eth0');
    gateway.run(`echo 1 >/proc/sys/net/ipv4/ip_forward; echo 1 >/proc/sys/net/ipv6/conf/all/forwarding
      ip link set lan address ${LAN_MAC}
      ip address add 192.168.1.1/24 dev lan; ip address add fd00:1::1/64 dev lan
      ip address add 203.0.113.1/24 dev wan; ip address add 2001:db8:2::1/64 dev wan`);
    home.run(`ip address add ${HOME.IPv4}/24 dev eth0; ip address add ${HOME.IPv6}/64 dev eth0
      ip route add default via 192.168.1.1; ip route add default via fd00:1::1`);
    internet.run(`ip address add ${SERVER.IPv4}/24 dev eth0; ip address add ${SERVER.IPv6}/64 dev eth0`);
    if (hasNat) {
      gateway.run(`nft 'table inet firewall {
        chain nat { type nat hook postrouting priority srcnat; oifname "wan" masquerade fully-random; }; }'`);
    } else {
      internet.run('ip route add default via 203.0.113.1; ip route add default via 2001:db8:2::1');
    }
  }

  /** Makes both hosts send everything with this DSCP and ECN, which Node's sockets cannot. */
  sendWith(dscp: number, ecn: number): void {
    // `ip6 ecn set` has no effect with nftables 1.0.6, so this writes the header's first two bytes.
    const ipv6Start = 0x6000 | (dscp << 6) | (ecn << 4);
    for (const host of [this.home, this.internet]) {
      host.run(`nft 'table inet sender { chain out { type filter hook output priority 0;
        ip dscp set ${dscp} ip ecn set ${ecn}; meta nfproto ipv6 @nh,0,16 set ${ipv6Start}; }; }'`);
    }
  }
}
