/** Datagrams a second. Over 100,000 flows a second, so that a service is not held back. */
export const SERVICE_EXPORT_RATE = 50_000;
/** A collector with Linux's default socket buffer holds some 90 datagrams, so it may pause for 90 ms at this rate. */
export const FILE_EXPORT_RATE = 1000;
export const MAX_EXPORT_RATE = 1_000_000;

export const DEFAULT_SAMPLING = 1000;
export const MAX_SAMPLING = 1 << 24;
