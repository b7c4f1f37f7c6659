import { FlowsieveError } from '@flowsieve/errors';
import type { Application, Catalog } from '@flowsieve/proto/catalog';
import { type Collection, normalId, putById } from './collection.ts';

const LISTS = ['domains', 'endpoints', 'mediaOf', 'protocols'] as const;

export const APPLICATIONS: Collection<Application> = {
  noun: 'application',
  list: (catalog) => catalog.applications,
  complete(application) {
    const id = normalId(application.id);
    return { ...application, id, name: application.name || id.slice(id.indexOf('/') + 1) };
  },
  merge(old, patch) {
    const given = LISTS.filter((list) => patch[list].length > 0).map((list) => [list, patch[list]] as const);
    return { ...old, name: patch.name || old.name, ...Object.fromEntries(given) };
  },
  put(draft, application) {
    putById(draft.applications, application);
  },
  remove(draft, { id }) {
    removeApplications(draft, new Set([id]));
  },
};

export function withoutLists(application: Application, names: string[]): Application {
  const emptied = { ...application };
  for (const name of names) {
    const list = LISTS.find((each) => each.toLowerCase() === name.replace(/[_-]/, '').toLowerCase());
    if (!list) throw new FlowsieveError('bad-input', `"${name}" is not a list: use ${LISTS.join(', ')}`);
    emptied[list] = [];
  }
  return emptied;
}

export function removeApplications(draft: Catalog, paths: Set<string>): void {
  draft.applications = draft.applications.filter(({ id }) => !paths.has(id));
  const refuse = (path: string, rule: string): never => {
    throw new FlowsieveError('precondition', `${path} is named by the rule ${rule}: change or delete that first`);
  };
  if (paths.has(draft.unlistedSites)) refuse(draft.unlistedSites, 'unlisted-sites');
  for (const path of draft.applications.flatMap(({ mediaOf }) => mediaOf)) {
    if (paths.has(path)) refuse(path, `media-of:${path}`);
  }
}
