export type Grain = 'hour' | 'day' | 'month';

/** A ledger's sums for each hour, day or month, by some of its keys. */
export interface Rollup {
  table: string;
  grain: Grain;
  keys: readonly string[];
}

/**
 * Sums by key and time. New rows are appended to the journal, which has no index and so takes them fast, and are
 * folded into the rollups later. Queries read both.
 */
export interface Ledger {
  journal: string;
  /** The first is `subscriber`. */
  keys: readonly string[];
  values: readonly string[];
  /** The smallest first. The last has every key and the finest grain. */
  rollups: readonly Rollup[];
}

/** How far rules vouch for a label. Stored. */
export const Evidence = { unknown: 0, estimated: 1, serviceProved: 2, proved: 3 } as const;

function byCalendar(name: string, keys: readonly string[]): Rollup[] {
  return [
    { table: `${name}_monthly`, grain: 'month', keys },
    { table: `${name}_daily`, grain: 'day', keys },
    { table: `${name}_hourly`, grain: 'hour', keys },
  ];
}

const USAGE_KEYS = ['subscriber', 'service', 'application', 'evidence'];

export const USAGE: Ledger = {
  journal: 'usage_journal',
  keys: USAGE_KEYS,
  values: ['bytes_up', 'bytes_down', 'packets', 'flows'],
  rollups: [
    { table: 'usage_services_hourly', grain: 'hour', keys: ['service', 'application', 'evidence'] },
    { table: 'usage_subscribers_monthly', grain: 'month', keys: ['subscriber', 'evidence'] },
    { table: 'usage_subscribers_daily', grain: 'day', keys: ['subscriber', 'evidence'] },
    ...byCalendar('usage', USAGE_KEYS),
  ],
};

export const TROUBLES = (['home', 'network'] as const).flatMap((side) =>
  (['delay', 'jitter', 'loss'] as const).map((cause) => ({ side, cause, column: `${side}_${cause}_ms` })),
);

/** In the order of a `FlowQuality`. */
export const MEASURE_COLUMNS = [
  'rtt_samples',
  'rtt_microseconds',
  'prompt_samples',
  'prompt_microseconds',
  'numbered',
  'missed',
  'repeated',
  'jitter_samples',
  'jitter_microseconds',
  'busy_bytes',
  'busy_microseconds',
].flatMap((measure) => [`${measure}_up`, `${measure}_down`]);

/** Where a `FlowQuality` begins among the quality ledger's values. */
export const FIRST_MEASURE = 1 + TROUBLES.length;

export const QUALITY: Ledger = {
  journal: 'quality_journal',
  keys: ['subscriber', 'service'],
  values: ['judged_ms', ...TROUBLES.map(({ column }) => column), ...MEASURE_COLUMNS],
  rollups: byCalendar('quality', ['subscriber', 'service']),
};

export const LOSS: Ledger = {
  journal: 'loss_journal',
  keys: ['subscriber', 'probe'],
  values: ['dropped_packets', 'dropped_reports', 'dropped_bytes'],
  rollups: [{ table: 'loss_hourly', grain: 'hour', keys: ['subscriber', 'probe'] }],
};

export const LEDGERS = [USAGE, QUALITY, LOSS];
