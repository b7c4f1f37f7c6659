/** One signed message, with what is lost if it is dropped. */
export interface Parcel {
  value: Buffer;
  /** Its periodic and final reports, and their IP bytes. */
  reports: number;
  trafficBytes: number;
}

export function sizeOf(parcels: readonly Parcel[]): number {
  return parcels.reduce((sum, { value }) => sum + value.length, 0);
}
