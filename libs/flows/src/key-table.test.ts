import fc from 'fast-check';
import { expect, it } from 'vitest';
import { KeyTable } from './key-table.ts';
import { NOT_FOUND } from './slot-table.ts';

it('acts as a map that drops its oldest key', () => {
  fc.assert(
    fc.property(fc.array(fc.nat(20), { maxLength: 200, size: 'max' }), (keys) => {
      const table = new KeyTable(2, 8);
      const model = new Map<number, number>();
      for (const key of keys) {
        table.key.set([key >> 2, key & 3]);
        expect(table.find()).toBe(model.get(key) ?? NOT_FOUND);
        if (key === 0) {
          table.clear();
          model.clear();
          continue;
        }
        model.set(key, table.findOrAdd());
        if (model.size > 8) model.delete([...model.keys()][0]);
        expect(new Set(model.values()).size).toBe(model.size);
      }
    }),
  );
});
