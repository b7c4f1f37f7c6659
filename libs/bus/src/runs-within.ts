/** Cuts a list into runs whose sizes add up to at most `limit`. */
export function runsWithin<Item>(items: readonly Item[], limit: number, sizeOf: (item: Item) => number): Item[][] {
  const runs: Item[][] = [];
  let size = Infinity;
  for (const item of items) {
    const own = sizeOf(item);
    if (size + own > limit) {
      runs.push([]);
      size = 0;
    }
    runs[runs.length - 1].push(item);
    size += own;
  }
  return runs;
}
