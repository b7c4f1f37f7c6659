import type { Backend } from '@flowsieve/models';
import { dot, findPrototypes, groupBy, nearestRows, type Random, rowsOf } from '@flowsieve/training';

/** Merging takes the square of this, whatever the number of flows. */
const MAX_SEEDS = 600;
/** The mean cosine between two clusters' members at which they are one. */
const LEAST_LIKENESS = 0.7;

interface Cluster {
  rows: number[];
  /** Not scaled, so that the product of two is the mean cosine of their members. */
  mean: Float32Array;
}

/** Average-linkage clustering of unit vectors. Each list of rows has the most typical first, and no stragglers. */
export function findClusters(backend: Backend, units: Float32Array, width: number, random: Random): number[][] {
  const vectors = rowsOf(units, width);
  const seeds = nearestRows(backend, units, findPrototypes(backend, units, width, MAX_SEEDS, random), width);
  const clusterOf = (rows: number[]): Cluster => {
    const mean = new Float32Array(width);
    for (const row of rows) vectors[row].forEach((value, column) => (mean[column] += value / rows.length));
    return { rows, mean };
  };
  const open = new Set([...groupBy([...vectors.keys()], (row) => seeds[row]).values()].map(clusterOf));
  const closed: Cluster[] = [];
  // Follows nearest neighbours until two are each other's, which gives the same merges as always taking the best pair.
  const chain: Cluster[] = [];
  while (open.size + chain.length > 0) {
    const last = chain.pop() ?? take(open, open.values().next().value as Cluster);
    const previous = chain.at(-1);
    let [nearest, likeness] = [previous, previous ? dot(last.mean, previous.mean) : LEAST_LIKENESS];
    for (const other of open) {
      const cosine = dot(last.mean, other.mean);
      if (cosine > likeness) [nearest, likeness] = [other, cosine];
    }
    if (!nearest) closed.push(last);
    else if (nearest !== previous) chain.push(last, take(open, nearest));
    else open.add(clusterOf([...last.rows, ...(chain.pop() as Cluster).rows]));
  }
  return closed.map(({ rows, mean }) =>
    rows
      .map((row) => ({ row, likeness: dot(vectors[row], mean) }))
      .filter(({ likeness }) => likeness >= LEAST_LIKENESS)
      .sort((a, b) => b.likeness - a.likeness)
      .map(({ row }) => row),
  );
}

function take(clusters: Set<Cluster>, cluster: Cluster): Cluster {
  clusters.delete(cluster);
  return cluster;
}
