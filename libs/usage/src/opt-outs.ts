import type { OptOut } from '@flowsieve/proto/usage';

/** A probe's scope is the part of a subscriber's name before the first slash. */
export function scopeOf(subscriber: string): string {
  const slash = subscriber.indexOf('/');
  return slash < 0 ? subscriber : subscriber.slice(0, slash);
}

/** Subscribers who have opted out or been erased. */
export class OptOuts {
  private until = new Map<string, number>();
  private readonly listeners: (() => void)[] = [];

  constructor(list: readonly OptOut[] = []) {
    this.replace(list);
  }

  /** `time` is a report's `countedFrom`, in microseconds. */
  withholds(subscriber: string | null, time: number): boolean {
    const { until } = this;
    if (until.size === 0 || subscriber === null) return false;
    return time <= (until.get(subscriber) ?? -Infinity) || time <= (until.get(scopeOf(subscriber)) ?? -Infinity);
  }

  /** For those who keep flows: they must drop the ones that are now withheld. */
  onChange(listener: () => void): void {
    this.listeners.push(listener);
  }

  replace(list: readonly OptOut[]): void {
    const old = this.until;
    this.until = new Map(list.map(({ subscriber, until }) => [subscriber, until ? until.getTime() * 1000 : Infinity]));
    if (old.size === this.until.size && [...old].every(([name, time]) => this.until.get(name) === time)) return;
    for (const listener of this.listeners) listener();
  }
}
