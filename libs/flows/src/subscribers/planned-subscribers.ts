import { crc32 } from 'node:zlib';
import { DESTINATION, type Packet, SOURCE } from '@flowsieve/packets';
import { KeyTable } from '../key-table.ts';
import { Circuits, MAX_CIRCUITS, type Subscribers } from './circuits.ts';
import { NO_OWNER, type Shard, type SubscriberPlan } from './subscriber-plan.ts';

/** Numbers each pair of an owner and a circuit, since one owner's two circuits may use the same addresses. */
export class PlannedSubscribers implements Subscribers {
  private readonly plan: SubscriberPlan;
  private readonly shard: Shard;
  private readonly circuits = new Circuits();
  /** What the plan said of each circuit, under the name that its number had then. */
  private circuitOwners: ({ name: string; owner: number } | undefined)[] = [];
  private revision: number;
  private pairs: KeyTable | undefined;
  private readonly names: (string | null)[];
  private readonly ours: boolean[];
  private readonly circuitOf: number[] = [0];

  constructor(plan: SubscriberPlan, shard: Shard = { index: 0, count: 1 }) {
    this.plan = plan;
    this.shard = shard;
    this.revision = plan.revision;
    this.names = [plan.nameOf(NO_OWNER)];
    this.ours = [this.isInShard(this.names[0])];
  }

  identify(packet: Packet): number {
    const circuit = this.circuits.identify(packet);
    const owner = this.ownerOfCircuit(circuit) || this.ownerOfEnds(packet);
    if (circuit === 0 && owner === NO_OWNER) return 0;
    const pairs = (this.pairs ??= new KeyTable(2, MAX_CIRCUITS));
    pairs.key[0] = circuit;
    pairs.key[1] = owner;
    const subscriber = pairs.findOrAdd() + 1;
    if (pairs.wasAdded) {
      this.circuitOf[subscriber] = circuit;
      this.names[subscriber] = this.plan.nameOf(owner);
      this.ours[subscriber] = this.isInShard(this.names[subscriber]);
    }
    return subscriber;
  }

  name(subscriber: number): string | null {
    return this.names[subscriber];
  }

  isOurs(subscriber: number): boolean {
    return this.ours[subscriber];
  }

  homeEnd(packet: Packet): number | undefined {
    const owner = this.ownerOfEnds(packet);
    const isSource = this.plan.ownerOfEnd?.(packet.addresses, SOURCE, packet.sourcePort) === owner;
    return owner === NO_OWNER ? undefined : isSource ? SOURCE : DESTINATION;
  }

  hold(subscriber: number, change: 1 | -1): void {
    if (subscriber !== 0 && this.pairs?.hold(subscriber - 1, change))
      this.circuits.hold(this.circuitOf[subscriber], change);
  }

  clear(): void {
    this.circuits.clear();
    this.pairs?.clear();
  }

  private ownerOfCircuit(circuit: number): number {
    const name = this.circuits.name(circuit);
    if (name === null || !this.plan.ownerOfCircuit) return NO_OWNER;
    if (this.revision !== this.plan.revision) this.circuitOwners = [];
    this.revision = this.plan.revision;
    const known = this.circuitOwners[circuit];
    if (known?.name === name) return known.owner;
    if (known) this.plan.release?.(known.owner);
    this.circuitOwners[circuit] = { name, owner: this.plan.ownerOfCircuit(name) };
    return this.circuitOwners[circuit].owner;
  }

  /** A flow between two subscribers is one of theirs, the same in both directions. */
  private ownerOfEnds({ addresses, sourcePort, destinationPort }: Packet): number {
    const { plan } = this;
    if (!plan.ownerOfEnd) return NO_OWNER;
    const source = plan.ownerOfEnd(addresses, SOURCE, sourcePort);
    const destination = plan.ownerOfEnd(addresses, DESTINATION, destinationPort);
    if (source === NO_OWNER || destination === NO_OWNER) return source || destination;
    // By name, since probes that share a mirror may number owners differently.
    return (plan.nameOf(source) ?? '') < (plan.nameOf(destination) ?? '') ? source : destination;
  }

  private isInShard(name: string | null): boolean {
    return crc32(name ?? '') % this.shard.count === this.shard.index;
  }
}
