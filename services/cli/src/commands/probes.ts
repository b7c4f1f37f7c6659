import { generateKeyPairSync } from 'node:crypto';
import { rm, writeFile } from 'node:fs/promises';
import { publicHalfOf } from '@flowsieve/catalog-store';
import { FlowsieveError, namingFile, readSecret } from '@flowsieve/errors';
import { ProbeServiceService } from '@flowsieve/proto/probes';
import { type ApiOptions, withApi } from '../api-client.ts';
import { allPages, type ListOptions, printList } from '../listing.ts';
import { note } from '../terminal.ts';

interface AddOptions extends ApiOptions {
  keyOut?: string;
  keyFile?: string;
  scope?: string;
  replace?: boolean;
}

export async function addProbe(id: string, options: AddOptions): Promise<void> {
  const { keyOut, keyFile = keyOut, scope = '', replace = false } = options;
  if (!keyFile)
    throw new FlowsieveError('bad-usage', 'give --key-out for a new key, or --key-file for one that exists');
  // Saved first, so that no probe is registered with a key that nobody has.
  if (keyOut) await writeNewKey(keyOut);
  const publicKey = await readSecret(keyFile, publicHalfOf);
  try {
    const { probe } = await withApi(options, (api) =>
      api.calls(ProbeServiceService).addProbe({ probe: { id, scope, publicKey }, replace }),
    );
    note(`registered the probe ${id}, in the scope ${probe?.scope ?? scope}`);
  } catch (error) {
    // Only a refusal proves that the key was not registered.
    if (keyOut && error instanceof FlowsieveError && error.code !== 'unavailable') await rm(keyOut);
    else if (keyOut) note(`the new key is kept; try again with --key-file ${keyOut}`);
    throw error;
  }
}

export async function listProbes(options: ApiOptions & ListOptions): Promise<void> {
  const probes = await withApi(options, (api) =>
    allPages(api.calls(ProbeServiceService).listProbes, (page) => page.probes),
  );
  await printList(probes, options, {
    probe: ({ id }) => id,
    scope: ({ scope }) => scope,
    'public key': ({ publicKey }) => publicKey.split('\n')[1],
  });
}

export async function removeProbe(id: string, options: ApiOptions): Promise<void> {
  await withApi(options, (api) => api.calls(ProbeServiceService).removeProbe({ id }));
  note(`removed the probe ${id}`);
}

/** Never over another file, which may be a working probe's key. */
function writeNewKey(path: string): Promise<void> {
  const pem = generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' });
  return namingFile(path, () => writeFile(path, pem, { mode: 0o600, flag: 'wx', flush: true }));
}
