import { NO_OWNER, type SubscriberPlan } from '@flowsieve/flows';

/** All that the probe sees is one subscriber's, as on a gateway. */
export const PROBE_PLAN: SubscriberPlan = { nameOf: () => null, revision: 0 };

/** The tags and the session in a circuit's name. A tunnel's ends are left out, since they are addresses. */
export function partsOf(circuit: string): { vlan?: string; pppoe?: string } {
  return { vlan: /\bvlan:[\d.]+/.exec(circuit)?.[0], pppoe: /\bpppoe:[1-9]\d*/.exec(circuit)?.[0] };
}

/** A session's number is unique only within its VLAN, so that is part of its name. */
export function sessionName(vlan: string | undefined, pppoe: string): string {
  return vlan ? `${vlan}/${pppoe}` : pppoe;
}

/** Each stack of VLAN tags, or each PPPoE session, is a subscriber. */
export function circuitPlan(by: 'vlan' | 'pppoe'): SubscriberPlan {
  // Each circuit gets a number of its own, so that its name can go with it. Sessions come and go without end.
  const names = new Map<number, string>();
  let lastOwner = NO_OWNER;
  return {
    ownerOfCircuit(circuit) {
      const { vlan, pppoe } = partsOf(circuit);
      const name = by === 'vlan' ? vlan : pppoe && sessionName(vlan, pppoe);
      if (!name) return NO_OWNER;
      names.set(++lastOwner, name);
      return lastOwner;
    },
    release: (owner) => names.delete(owner),
    nameOf: (owner) => names.get(owner) ?? null,
    revision: 0,
  };
}
