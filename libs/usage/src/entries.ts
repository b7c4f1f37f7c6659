import type { Queryable } from '@flowsieve/database';
import type { Ledger } from './ledgers.ts';
import { Parameters } from './sql.ts';

export interface Entry {
  /** In seconds since the Unix epoch. */
  hour: number;
  keys: readonly (string | number)[];
  values: number[];
}

/** Rows on their way to a ledger's journal, summed by key. */
export class Entries {
  private readonly ledger: Ledger;
  private readonly entries = new Map<string, Entry>();

  constructor(ledger: Ledger) {
    this.ledger = ledger;
  }

  [Symbol.iterator](): Iterator<Entry> {
    return this.entries.values();
  }

  /** The sums to add to, in the order of the ledger's values. */
  at(hour: number, keys: Entry['keys']): number[] {
    // PostgreSQL's text cannot hold this separator, so no key does.
    const name = `${hour}\0${keys.join('\0')}`;
    let entry = this.entries.get(name);
    if (!entry) this.entries.set(name, (entry = { hour, keys, values: this.ledger.values.map(() => 0) }));
    return entry.values;
  }

  async append(transaction: Queryable): Promise<void> {
    if (this.entries.size === 0) return;
    const { journal, keys, values } = this.ledger;
    const entries = [...this];
    const parameters = new Parameters();
    // JSON.stringify is many times faster than the drivers' array writers, and its arrays of names and numbers differ
    // from PostgreSQL's only in the brackets.
    const column = (type: string, cell: (entry: Entry) => string | number): string =>
      `${parameters.add(`{${JSON.stringify(entries.map(cell)).slice(1, -1)}}`, 'text')}::${type}[]`;
    const columns = [
      column('bigint', ({ hour }) => hour),
      ...keys.map((_, at) =>
        column(typeof entries[0].keys[at] === 'number' ? 'int' : 'text', (entry) => entry.keys[at]),
      ),
      ...values.map((_, at) => column('bigint', (entry) => entry.values[at])),
    ];
    const names = [...keys, ...values].join();
    await transaction.query(
      `insert into ${journal} (start, ${names})
       select to_timestamp(hour), ${names} from unnest(${columns.join()}) as entry (hour, ${names})`,
      parameters.values,
    );
  }
}
