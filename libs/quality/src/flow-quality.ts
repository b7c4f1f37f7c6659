/** What is measured of each direction. These positions are stored and sent, so add to the end and never reorder. */
export const Measure = {
  /** From a packet of this direction to its answer. For uploads that is the network side, for downloads the home's. */
  rttSamples: 0,
  rttMicroseconds: 2,
  /** The samples whose answer the receiver may not hold back. */
  promptSamples: 4,
  promptMicroseconds: 6,
  /** TCP data segments and RTP packets that were seen. */
  numbered: 8,
  /** Lost on the way to the probe: RTP packets that never came, and TCP segments that came only when resent. */
  missed: 10,
  /** TCP segments seen again, so lost after the probe, or their acknowledgement was. */
  repeated: 12,
  jitterSamples: 14,
  jitterMicroseconds: 16,
  /** IP bytes and time, leaving out pauses. */
  busyBytes: 18,
  busyMicroseconds: 20,
} as const;

/** Added to a `Measure`. Up is from the home, whichever end is the client. */
export const UP = 0;
export const DOWN = 1;
export const QUALITY_LENGTH = 22;

/**
 * Sums of whole numbers that are never negative, each at `Measure + direction`, so a list of varints on the wire.
 * Two of them add up place by place. Places past the end count as 0.
 */
export type FlowQuality = readonly number[];
