import { createPublicKey, type KeyObject } from 'node:crypto';
import type { Queryable } from '@flowsieve/database';
import { FlowsieveError } from '@flowsieve/errors';
import type { Probe } from '@flowsieve/proto/probes';
import { digestOf } from './digest.ts';
import type { Replica } from './replica.ts';
import { applyOnce } from './seed.ts';

/** Every service holds the list, and gets it in one message. */
const MAX_PROBES = 100_000;
/** Covers host names, serial numbers and MAC addresses. A slash would let a scope pose as another's subscriber. */
const NAME = /^[a-z\d][\w.:-]{0,127}$/i;

export class ProbeRegistry {
  private readonly replica: Replica;

  constructor(replica: Replica) {
    this.replica = replica;
  }

  /** Adding a probe just as it is registered succeeds, so that a call can be repeated. */
  add(given: Probe, replace: boolean): Promise<Probe> {
    return this.replica.write((transaction) => this.register(transaction, given, replace));
  }

  /** For a probe from the settings. Only a change to them applies, so a restart does not bring back a revoked key. */
  seed(given: Probe): Promise<void> {
    const seed = { kind: `probe ${given.id}`, digest: digestOf(`${given.scope} ${given.publicKey}`), isChosen: true };
    return this.replica.write((transaction) =>
      applyOnce(transaction, seed, () => this.register(transaction, given, true).then(() => 0)),
    );
  }

  remove(id: string): Promise<void> {
    return this.replica.write(async (transaction) => {
      const old = await find(transaction, checkName('id', id));
      if (!old) throw new FlowsieveError('not-found', `there is no probe "${id}"`);
      await save(transaction, { ...old, publicKey: null });
    });
  }

  private async register(transaction: Queryable, given: Probe, replace: boolean): Promise<Probe> {
    const id = checkName('id', given.id);
    const givenScope = given.scope === '' ? undefined : checkName('scope', given.scope);
    if (given.publicKey.includes('PRIVATE KEY')) {
      throw new FlowsieveError('bad-input', 'that is a private key: keep it on the probe, and send its public half');
    }
    const publicKey = publicHalfOf(given.publicKey);
    const old = await find(transaction, id);
    const probe = { id, scope: givenScope ?? old?.scope ?? id, publicKey };
    if (old?.scope === probe.scope && old.publicKey === publicKey) return probe;
    if (old && !replace) throw new FlowsieveError('exists', `the probe ${id} has another key or scope: use replace`);
    if (!old && this.replica.current.probes.byId.size >= MAX_PROBES) {
      throw new FlowsieveError('limit', `at most ${MAX_PROBES} probes can be registered`);
    }
    await save(transaction, probe);
    return probe;
  }
}

/** Takes a public or a private Ed25519 key as PEM. */
export function publicHalfOf(pem: string): string {
  let key: KeyObject | undefined;
  try {
    key = createPublicKey(pem.trim());
  } catch (error) {
    throw new FlowsieveError('bad-input', 'the key is not in PEM form, or has a passphrase', error);
  }
  if (key.asymmetricKeyType === 'ed25519') return key.export({ type: 'spki', format: 'pem' }).toString();
  throw new FlowsieveError('bad-input', `the key is ${String(key.asymmetricKeyType)}, and a probe's must be Ed25519`);
}

function checkName(what: string, name: string): string {
  if (NAME.test(name)) return name;
  const form = 'up to 128 letters, digits, dots, colons, hyphens and underscores, starting with a letter or digit';
  throw new FlowsieveError('bad-input', `a probe's ${what} has ${form}`);
}

async function find(transaction: Queryable, id: string): Promise<Probe | undefined> {
  const query = 'select id, scope, public_key as "publicKey" from probes where id = $1 and public_key is not null';
  return (await transaction.query<Probe>(query, [id])).at(0);
}

async function save(
  transaction: Queryable,
  probe: { id: string; scope: string; publicKey: string | null },
): Promise<void> {
  await transaction.query(
    `insert into probes values ($1, $2, $3, (select coalesce(max(change), 0) + 1 from probes))
     on conflict (id) do update set scope = $2, public_key = $3, change = excluded.change`,
    [probe.id, probe.scope, probe.publicKey],
  );
}
