import type { RuleSet } from '@flowsieve/catalog';
import type { PacketObserver } from './packet-observer.ts';
import type { Subscribers } from './subscribers/circuits.ts';

export interface TrackerOptions {
  /** Without rules, every flow is left to the models. */
  rules?: RuleSet;
  /** Reads no server name, HTTP host or DNS answer, as if all were encrypted. */
  hideNames?: boolean;
  /** Gives windows to flows that a rule has settled too, for training. */
  keepAllWindows?: boolean;
  /** Prefixes on the home's side, besides the private ranges. */
  homeNetworks?: readonly string[];
  /** Those of the interface that is captured. Asked again and again, since a home's delegated prefix changes. */
  linkNetworks?: () => readonly string[];
  maxFlows?: number;
  laterWindows?: number;
  /** How many of each flow's first packets to report whole, for models that read bytes. */
  firstPackets?: number;
  /** Reports flows while they last too: early for a verdict, and their counts at this interval. */
  schedule?: { intervalSeconds: number };
  /** The share of flows whose final report has windows even if a rule settles them. No label depends on it. */
  sampleShare?: number;
  measureQuality?: boolean;
  /** By default, each circuit is one. */
  subscribers?: Subscribers;
  observers?: readonly PacketObserver[];
}

export const DEFAULT_MAX_FLOWS = 500_000;
/** Keeps each array of the flow table under 4 GB, the most that Node 20 allows. */
export const MAX_FLOWS_LIMIT = 5_000_000;

/** Every frame is in a flow's counts, or in `notIp`, `otherShards` or `duplicates`. */
export class TrackerCounters {
  frames = 0;
  notIp = 0;
  otherShards = 0;
  duplicates = 0;
  duplicateBytes = 0;
  flows = 0;
  /** Flows ended early because the table was full. */
  evictions = 0;
}
