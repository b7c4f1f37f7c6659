import type { Queryable } from '@flowsieve/database';
import type { Probe, ProbeChanges } from '@flowsieve/proto/probes';

export interface ProbeList {
  byId: ReadonlyMap<string, Probe>;
  /** The number of the last change that it holds. */
  change: number;
}

export const NO_PROBES: ProbeList = { byId: new Map(), change: 0 };

/** Reads only what has changed since `known`, and returns that same list if nothing has. */
export async function readProbes(database: Queryable, known: ProbeList): Promise<ProbeList> {
  const rows = await database.query<{ id: string; scope: string; publicKey: string | null; change: number }>(
    'select id, scope, public_key as "publicKey", change from probes where change > $1 order by change',
    [known.change],
  );
  if (rows.length === 0) return known;
  const byId = new Map(known.byId);
  for (const { id, scope, publicKey } of rows) {
    if (publicKey === null) byId.delete(id);
    else byId.set(id, { id, scope, publicKey });
  }
  return { byId, change: rows[rows.length - 1].change };
}

export function probeChanges(old: ProbeList | undefined, { byId }: ProbeList): ProbeChanges {
  return {
    isComplete: old === undefined,
    added: [...byId.values()].filter((probe) => old?.byId.get(probe.id) !== probe),
    removed: [...(old?.byId.keys() ?? [])].filter((id) => !byId.has(id)),
  };
}
