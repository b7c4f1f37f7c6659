/** The traffic of one device, one application or everything. Up is from the home. */
export class Usage {
  flows = 0;
  up = 0;
  down = 0;

  get bytes(): number {
    return this.up + this.down;
  }

  add({ flows, up, down }: Pick<Usage, 'flows' | 'up' | 'down'>): void {
    this.flows += flows;
    this.up += up;
    this.down += down;
  }
}

/** Bytes by service. */
export type ServiceBytes = Map<string, number>;

export function addBytes(totals: ServiceBytes, service: string, bytes: number): void {
  totals.set(service, (totals.get(service) ?? 0) + bytes);
}

export function entryOf<Key, Value>(map: Map<Key, Value>, key: Key, create: () => Value): Value {
  let value = map.get(key);
  if (value === undefined) map.set(key, (value = create()));
  return value;
}

export function largestFirst<Item extends Usage>(items: Iterable<Item>): Item[] {
  return [...items].sort((a, b) => b.bytes - a.bytes);
}
