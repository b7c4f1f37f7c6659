/** Stands for traffic that no subscriber owns. */
export const NO_OWNER = 0;

/** How a probe tells whose traffic it sees. Owners are numbers above `NO_OWNER`, and stay the same while it runs. */
export interface SubscriberPlan {
  /** Asked once for each circuit, with a name like `vlan:10.200/pppoe:7`. It wins over the addresses. */
  ownerOfCircuit?(circuit: string): number;
  /** Says that a circuit has gone, which `ownerOfCircuit` gave this owner. */
  release?(owner: number): void;
  /** Asked for both ends of each packet, so it must not allocate. */
  ownerOfEnd?(addresses: Int32Array, at: number, port: number): number;
  /** Null makes the traffic the probe's own. */
  nameOf(owner: number): string | null;
  /** Changes when the answers may have. */
  readonly revision: number;
}

/** One of several probes that see the same traffic, and divide it by subscriber. */
export interface Shard {
  index: number;
  count: number;
}
