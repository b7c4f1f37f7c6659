import { MAX_CATALOG_BYTES } from '@flowsieve/catalog/file';
import { FlowsieveError, parseFile } from '@flowsieve/errors';
import { CatalogServiceService, type Change, Change_Kind } from '@flowsieve/proto/catalog';
import { type ApiOptions, withApi } from '../api-client.ts';
import { note, print } from '../terminal.ts';

const VERBS = new Map<Change_Kind, string>([
  [Change_Kind.KIND_CREATED, 'created'],
  [Change_Kind.KIND_UPDATED, 'updated'],
  [Change_Kind.KIND_DELETED, 'deleted'],
]);

export function exportCatalog(options: ApiOptions & { revision?: number }): Promise<void> {
  return withApi(options, async (api) => {
    const { file, revision } = await api
      .calls(CatalogServiceService)
      .exportCatalog({ revision: options.revision ?? 0 });
    await print(file);
    note(`exported revision ${revision}`);
  });
}

export async function importCatalog(
  path: string,
  options: ApiOptions & { ifRevision?: number; restore?: boolean; dryRun?: boolean },
): Promise<void> {
  const { ifRevision: expectedRevision, restore = false, dryRun = false } = options;
  const file = await parseFile(path, MAX_CATALOG_BYTES, String);
  const { revision, changes } = await withApi(options, (api) =>
    api.calls(CatalogServiceService).importCatalog({ file, expectedRevision, restore, dryRun }),
  ).catch((error: unknown) => {
    const isInFile = error instanceof FlowsieveError && error.code === 'bad-input';
    throw isInFile ? new FlowsieveError('bad-input', `${path}: ${error.message}`, error) : error;
  });
  await print(changes.map((change) => `${describeChange(change)}\n`).join(''));
  note(`changes ${dryRun ? 'that it would make' : 'made'}: ${changes.length}; the catalog is at revision ${revision}`);
}

export function watchCatalog(options: ApiOptions): Promise<void> {
  return withApi(options, async (api) => {
    let isFirst = true;
    for await (const { revision, changes, models } of api
      .calls(CatalogServiceService)
      .watchCatalog({ changesOnly: true })) {
      const lines = changes.map((change) => `revision ${revision}: ${describeChange(change)}\n`);
      if (isFirst) note(`watching from revision ${revision}`);
      else if (models) lines.push(`promoted models ${models.version}\n`);
      await print(lines.join(''));
      isFirst = false;
    }
  });
}

function describeChange({ kind, service, application, rule }: Change): string {
  const entry = service
    ? `service ${service.id}`
    : application
      ? `application ${application.id}`
      : `rule ${rule?.id ?? ''}`;
  return `${VERBS.get(kind) ?? 'changed'} ${entry}${rule?.application ? ` of ${rule.application}` : ''}`;
}
