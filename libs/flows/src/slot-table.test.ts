import fc from 'fast-check';
import { expect, it } from 'vitest';
import { NOT_FOUND, SlotTable } from './slot-table.ts';

it('finds each slot by its hash while it grows, shrinks and is cleared', () => {
  const table = new SlotTable(300);
  const leadsTo = (hash: number, wanted: number) => {
    let slot = table.first(hash);
    while (slot !== wanted && slot !== NOT_FOUND) slot = table.next(slot);
    return slot === wanted;
  };
  fc.assert(
    fc.property(fc.array(fc.integer(), { maxLength: 300, size: 'max' }), (hashes) => {
      const held: [hash: number, slot: number][] = [];
      table.clear();
      for (const hash of hashes) {
        if (hash % 4 === 0) for (const [, slot] of held.splice(held.length >> 1, 1)) table.remove(slot);
        else held.push([hash, table.add(hash)]);
      }
      expect(held.filter(([hash, slot]) => table.has(slot) && leadsTo(hash, slot))).toHaveLength(table.size);
      expect(table.size).toBe(held.length);
    }),
    { seed: 1 },
  );
});
