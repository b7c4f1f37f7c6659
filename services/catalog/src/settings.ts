import { readCatalog } from '@flowsieve/catalog/file';
import { publicHalfOf, type Seeds } from '@flowsieve/catalog-store';
import { readSecret } from '@flowsieve/errors';
import { readModelSet } from '@flowsieve/models';
import type { Probe } from '@flowsieve/proto/probes';
import type { Resources } from '@flowsieve/runtime';
import * as z from 'zod';

const PROBE_SETTING = /^(?:([^/=]+)\/)?([^/=]+)=(.+)$/;

export const settings = z.object({
  catalogFile: z
    .string()
    .optional()
    .describe('catalog to start with; it is imported again whenever it differs at a start'),
  modelsDir: z
    .string()
    .optional()
    .describe('model set to start with; it is promoted again whenever it differs at a start'),
  probes: z
    .array(z.string().regex(PROBE_SETTING, 'expected ID=KEY_FILE or SCOPE/ID=KEY_FILE'))
    .default([])
    .describe(
      'probes to register whenever they differ at a start, each as [SCOPE/]ID=KEY_FILE, with a public or private PEM key',
    ),
  restoreProbes: z
    .boolean()
    .default(false)
    .describe('register --probes at every start, even one that was removed or given another key'),
});
type Settings = z.output<typeof settings>;

export async function readSeeds({ catalogFile, modelsDir }: Settings, builtIn: Resources['builtIn']): Promise<Seeds> {
  return {
    catalog: {
      content: await (catalogFile ? readCatalog(catalogFile) : builtIn.catalog()),
      isChosen: Boolean(catalogFile),
    },
    models: { content: await (modelsDir ? readModelSet(modelsDir) : builtIn.models()), isChosen: Boolean(modelsDir) },
  };
}

export function readProbes({ probes }: Settings): Promise<Probe[]> {
  return Promise.all(
    probes.map(async (setting) => {
      const [, scope = '', id, keyFile] = PROBE_SETTING.exec(setting) ?? [];
      return { id, scope, publicKey: await readSecret(keyFile, publicHalfOf) };
    }),
  );
}
