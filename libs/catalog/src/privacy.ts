import type { Service } from './catalog.ts';

/** The service under which every sensitive one is stored and exported. No catalog may use the id. */
export const PRIVATE_SERVICE = 'private';

/** What may be said of a subscriber's flow. What is unknown or withheld is null. */
export interface DisclosedLabel {
  class: Service['class'] | null;
  service: string | null;
  application: string | null;
}

/** A lock's or a heart monitor's traffic tells who is home or ill, so by default it goes under one common name. */
export function disclosedLabel(
  { service, application }: { service: Service | null; application: string | null },
  namesSensitive: boolean,
): DisclosedLabel {
  if (service?.sensitive && !namesSensitive) return { class: null, service: PRIVATE_SERVICE, application: null };
  return { class: service?.class ?? null, service: service?.id ?? null, application };
}
