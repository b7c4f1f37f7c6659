import { IpProtocol } from '@flowsieve/packets';

/** The most that traffic may do in a priority class before it counts as a bulk transfer. */
export interface Allowance {
  /** The sustained rate, both directions together, and how far ahead of it the traffic may get. */
  bytesPerSecond: number;
  burstBytes: number;
  /** Full-size packets with no sign of media between them. */
  runBytes: number;
  /** How much of a run is put down to media by a message in the other direction. */
  requestBytes: number;
}

/** CS2 and up get ahead of best effort (RFC 4594). From CS4 on, the classes are for real-time media. */
const FIRST_PRIORITY_DSCP = 16;
const FIRST_REAL_TIME_DSCP = 32;
const MEGABIT = 125_000;
const MEGABYTE = 1_000_000;

/** 4K takes up to 50 Mbit/s, a player fills minutes of buffer at once, and it asks for each segment. */
const STREAM: Allowance = {
  bytesPerSecond: 60 * MEGABIT,
  burstBytes: 1000 * MEGABYTE,
  runBytes: 250 * MEGABYTE,
  requestBytes: 250 * MEGABYTE,
};

/** No key frame comes near the run, and real-time media cannot be fetched ahead. */
function realTime(megabits: number): Allowance {
  const bytesPerSecond = megabits * MEGABIT;
  return { bytesPerSecond, burstBytes: 3 * bytesPerSecond, runBytes: 2 * MEGABYTE, requestBytes: 30_000 };
}

/** Calls fall back to TCP only where UDP is blocked, and a 1080p call takes 4 Mbit/s each way. */
const CALL_OVER_TCP = realTime(12);
const CALL = realTime(30);
const CLOUD_GAME = realTime(120);

export function isPriority(dscp: number): boolean {
  return dscp >= FIRST_PRIORITY_DSCP;
}

/** For traffic in a priority class. Without a service, it gets the most that any could need. */
export function allowanceOf(dscp: number, protocol: number, service: string | undefined): Allowance {
  if (dscp < FIRST_REAL_TIME_DSCP) return STREAM;
  if (protocol === IpProtocol.tcp) return CALL_OVER_TCP;
  return service === undefined || service === 'cloud-gaming' ? CLOUD_GAME : CALL;
}
