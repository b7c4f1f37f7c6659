import { FlowsieveError } from '@flowsieve/errors';
import type { Service } from '@flowsieve/proto/catalog';
import { removeApplications } from './applications.ts';
import { type Collection, normalId, putById } from './collection.ts';

/** Best effort, with needs that ordinary broadband meets. */
const DEFAULTS = { class: 'general', dscp: 'DF', needs: { delayMs: 400, jitterMs: 150, lossPercent: 2 }, etag: '' };

export const SERVICES: Collection<Service> = {
  noun: 'service',
  list: (catalog) => catalog.services,
  complete: (service) => SERVICES.merge({ ...DEFAULTS, id: normalId(service.id) }, service),
  merge: (old, patch) => ({
    ...old,
    class: patch.class || old.class,
    dscp: patch.dscp || old.dscp,
    needs: {
      delayMs: patch.needs?.delayMs ?? old.needs?.delayMs,
      jitterMs: patch.needs?.jitterMs ?? old.needs?.jitterMs,
      lossPercent: patch.needs?.lossPercent ?? old.needs?.lossPercent,
    },
    sensitive: patch.sensitive ?? old.sensitive,
  }),
  put(draft, service) {
    putById(draft.services, service);
  },
  remove(draft, { id }, { force }) {
    const paths = draft.applications.map((application) => application.id).filter((path) => path.startsWith(`${id}/`));
    if (paths.length > 0 && !force) {
      throw new FlowsieveError(
        'precondition',
        `${id} has applications, such as ${paths[0]}: delete them, or use force`,
      );
    }
    removeApplications(draft, new Set(paths));
    draft.services = draft.services.filter((service) => service.id !== id);
  },
};
