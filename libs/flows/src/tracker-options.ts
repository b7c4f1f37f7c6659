import type { RuleSet } from '@flowsieve/catalog';

export interface TrackerOptions {
  /** Without rules, every flow is left to the models. */
  rules?: RuleSet;
  /** Reads no server name, HTTP host or DNS answer, as if all were encrypted. */
  hideNames?: boolean;
  /** Gives windows to flows that a rule has settled too, for training. */
  keepAllWindows?: boolean;
  /** Prefixes on the home's side, besides the private ranges. */
  homeNetworks?: readonly string[];
  maxFlows?: number;
  laterWindows?: number;
  /** How many of each flow's first packets to report whole, for models that read bytes. */
  firstPackets?: number;
}

export const DEFAULT_MAX_FLOWS = 500_000;

/** Every frame is in a flow's counts, or in `notIp` or `duplicates`. */
export class TrackerCounters {
  frames = 0;
  notIp = 0;
  duplicates = 0;
  duplicateBytes = 0;
  flows = 0;
  /** Flows ended early because the table was full. */
  evictions = 0;
}
