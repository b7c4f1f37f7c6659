import type { Queryable } from '@flowsieve/database';
import type { Probe, ProbeChanges } from '@flowsieve/proto/probes';

/** The registered probes after one change. */
export interface ProbeList {
  /** Shared with later lists, and so always the newest: a copy for each change would make registering quadratic. */
  byId: Map<string, Probe>;
  /** The number of the last change that it holds. */
  change: number;
  /** The list that followed, and the ids that differ there. */
  next?: { list: ProbeList; ids: string[] };
}

export function noProbes(): ProbeList {
  return { byId: new Map(), change: 0 };
}

/** Reads only what has changed since `known`, and returns that same list if nothing has. */
export async function readProbes(database: Queryable, known: ProbeList): Promise<ProbeList> {
  const rows = await database.query<{ id: string; scope: string; publicKey: string | null; change: number }>(
    'select id, scope, public_key as "publicKey", change from probes where change > $1 order by change',
    [known.change],
  );
  if (rows.length === 0) return known;
  const { byId } = known;
  for (const { id, scope, publicKey } of rows) {
    if (publicKey === null) byId.delete(id);
    else byId.set(id, { id, scope, publicKey });
  }
  known.next = { list: { byId, change: rows[rows.length - 1].change }, ids: rows.map(({ id }) => id) };
  return known.next.list;
}

export function probeChanges(old: ProbeList | undefined, list: ProbeList): ProbeChanges {
  const { byId } = list;
  if (old?.byId !== byId) return { isComplete: true, added: [...byId.values()], removed: [] };
  const changed = new Set<string>();
  for (let step = old; step !== list && step.next; step = step.next.list)
    for (const id of step.next.ids) changed.add(id);
  return {
    isComplete: false,
    added: [...changed].flatMap((id) => byId.get(id) ?? []),
    removed: [...changed].filter((id) => !byId.has(id)),
  };
}
