import { type Discovery, discoveryFromMessage } from '@flowsieve/discovery';
import { FlowsieveError } from '@flowsieve/errors';
import { Application, CatalogServiceService, Service } from '@flowsieve/proto/catalog';
import { TrainerServiceService } from '@flowsieve/proto/trainer';
import { type ApiOptions, withApi } from '../api-client.ts';
import { resultOf } from '../remote-job.ts';
import { note } from '../terminal.ts';
import { type Acceptance, refuseDomains } from './acceptance.ts';

export interface TrainerAddresses extends ApiOptions {
  catalogServer?: string;
}

export function listAtTrainer(options: ApiOptions): Promise<Discovery> {
  return withApi(options, async (api) =>
    discoveryFromMessage(await resultOf(api.calls(TrainerServiceService).listGroups({}), 'groups')),
  );
}

/** The catalog is changed with the administrator's own token. The trainer has no right to. */
export function acceptAtTrainer(acceptance: Acceptance, options: TrainerAddresses): Promise<void> {
  const request = { group: acceptance.group, application: `${acceptance.service}/${acceptance.application}` };
  return withApi(options, async (api) => {
    const trainer = api.calls(TrainerServiceService);
    await trainer.acceptGroup({ ...request, dryRun: true });
    await addToCatalog(acceptance, { ...options, server: options.catalogServer ?? options.server });
    const { flows } = await trainer.acceptGroup({ ...request, dryRun: false });
    note(
      `labelled ${flows} flows as ${request.application}; \`flowsieve trainer status\` shows the run that has begun`,
    );
  });
}

function addToCatalog(acceptance: Acceptance, options: ApiOptions): Promise<void> {
  const { service, application, domains } = acceptance;
  const id = `${service}/${application}`;
  return withApi(options, async (api) => {
    const catalog = api.calls(CatalogServiceService);
    if (await isMissing(catalog.getService({ id: service }))) {
      await catalog.createService({ service: Service.create({ id: service }), restore: false });
      note(`added the service ${service}`);
    }
    if (await isMissing(catalog.getApplication({ id }))) {
      await catalog.createApplication({ application: Application.create({ id, domains }), restore: false });
      note(`added the application ${id}`);
    } else refuseDomains(acceptance);
  });
}

function isMissing(lookUp: Promise<unknown>): Promise<boolean> {
  return lookUp.then(
    () => false,
    (error: unknown) => {
      if (error instanceof FlowsieveError && error.code === 'not-found') return true;
      throw error;
    },
  );
}
