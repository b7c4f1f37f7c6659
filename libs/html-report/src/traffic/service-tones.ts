import { UNKNOWN_SERVICE } from '@flowsieve/catalog';
import { type Cell, PALETTE_SIZE, type Part, type Tone } from '../page.ts';
import type { ServiceTraffic } from './traffic.ts';
import { addBytes, type ServiceBytes } from './usage.ts';

const REST = 'other services';

/** A service has one colour all over the page. The largest have their own, and the rest share one. */
export class ServiceTones {
  private readonly tones = new Map<string, Tone>();

  constructor(largestFirst: readonly ServiceTraffic[]) {
    const known = largestFirst.filter(({ name }) => name !== UNKNOWN_SERVICE);
    known.slice(0, PALETTE_SIZE).forEach(({ name }, index) => this.tones.set(name, index));
    if (known.length > PALETTE_SIZE) this.tones.set(REST, 'rest');
    if (known.length < largestFirst.length) this.tones.set(UNKNOWN_SERVICE, 'unknown');
  }

  toneOf(service: string): Tone {
    return this.tones.get(service) ?? 'rest';
  }

  cell(service: string): Cell {
    return { text: service, tone: this.toneOf(service) };
  }

  /** One for each colour, always in the same order. */
  parts(services: ServiceBytes = new Map()): Part[] {
    const merged: ServiceBytes = new Map();
    for (const [service, bytes] of services) addBytes(merged, this.tones.has(service) ? service : REST, bytes);
    return [...this.tones].map(([name, tone]) => ({ name, tone, value: merged.get(name) ?? 0 }));
  }
}
