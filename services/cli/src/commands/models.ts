import { ModelClient } from '@flowsieve/catalog-client';
import { byteSize } from '@flowsieve/export';
import { readModelSet, writeModelSet } from '@flowsieve/models';
import { type ApiOptions, withApi } from '../api-client.ts';
import { type ListOptions, printList } from '../listing.ts';
import { note, print } from '../terminal.ts';

type SwitchOptions = ApiOptions & { ifCurrent?: number };

export async function listModels(options: ApiOptions & ListOptions): Promise<void> {
  const { versions, promotedVersion } = await withRegistry(options, (registry) => registry.list());
  const rows = versions.map((each) => ({ ...each, promoted: each.version === promotedVersion }));
  await printList(rows, options, {
    version: ({ version }) => version,
    promoted: ({ promoted }) => (promoted ? 'yes' : ''),
    stored: ({ createdAt }) => createdAt?.toISOString().replace(/\.\d+/, '') ?? '',
    representation: ({ representation }) => representation,
    'application models': ({ applicationModels }) => applicationModels.length,
    size: ({ sizeBytes }) => byteSize(sizeBytes),
    note: (each) => each.note,
  });
}

export async function pushModels(
  directory: string,
  options: ApiOptions & { note?: string; promote?: boolean },
): Promise<void> {
  const models = await readModelSet(directory);
  const { version } = await withRegistry(options, (registry) => registry.upload(models, options.note));
  await print(`${version}\n`);
  if (options.promote) await promoteModels(version, options);
  else note(`to put it to use: flowsieve models promote ${version}`);
}

export async function pullModels(version: number | undefined, options: ApiOptions & { out: string }): Promise<void> {
  const { summary, models } = await withRegistry(options, (registry) => registry.download(version));
  await writeModelSet(options.out, models);
  note(`saved version ${summary.version} in ${options.out}`);
}

export async function promoteModels(version: number, options: SwitchOptions): Promise<void> {
  await withRegistry(options, (registry) => registry.promote(version, options.ifCurrent));
  note(`promoted version ${version}`);
}

export async function rollBackModels(options: SwitchOptions): Promise<void> {
  const { version } = await withRegistry(options, (registry) => registry.rollBack(options.ifCurrent));
  note(`rolled back to version ${version}`);
}

function withRegistry<Result>(options: ApiOptions, work: (registry: ModelClient) => Promise<Result>): Promise<Result> {
  return withApi(options, (api) => work(new ModelClient(api)));
}
