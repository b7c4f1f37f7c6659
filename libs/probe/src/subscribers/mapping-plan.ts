import { NO_OWNER, type SubscriberPlan } from '@flowsieve/flows';
import { partsOf, sessionName } from './circuit-plans.ts';
import type { Mapping } from './mapping-file.ts';
import { OwnerNames } from './owner-names.ts';

/** Follows a mapping file. A subscriber keeps its number through a reload, so its flows go on. */
export class MappingPlan implements SubscriberPlan {
  revision = 0;
  private readonly owners = new OwnerNames();
  readonly nameOf = this.owners.nameOf;
  private mapping: Mapping;

  constructor(mapping: Mapping) {
    this.mapping = mapping;
    this.replace(mapping);
  }

  replace(mapping: Mapping): void {
    for (const block of mapping.addresses.blocks) block.owner = this.owners.numberOf(block.name);
    this.mapping = mapping;
    this.revision++;
  }

  /** The most exact row wins: a session within its VLAN, a session, the tags, the outer tag. */
  ownerOfCircuit(circuit: string): number {
    const { vlan, pppoe } = partsOf(circuit);
    for (const key of [pppoe && sessionName(vlan, pppoe), pppoe, vlan, vlan?.split('.')[0]]) {
      const name = key && this.mapping.circuits.get(key);
      if (name) return this.owners.numberOf(name);
    }
    return NO_OWNER;
  }

  ownerOfEnd(addresses: Int32Array, at: number, port: number): number {
    return this.mapping.addresses.find(addresses, at, port)?.owner ?? NO_OWNER;
  }
}
