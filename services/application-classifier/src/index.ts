import { ID_PATTERN, UNKNOWN_SERVICE } from '@flowsieve/catalog';
import { followCatalog, servicesWithModel } from '@flowsieve/catalog-client';
import { FlowsieveError } from '@flowsieve/errors';
import { LABELLED_TOPIC, serviceOfTopic } from '@flowsieve/reports';
import { defineService } from '@flowsieve/runtime';
import { tuneForManyMessages } from '@flowsieve/runtime/v8-settings';
import { backendSettings, serveModel, type ServedModel, startBackend } from '@flowsieve/serving';
import * as z from 'zod';
import { consumeService } from './consume-service.ts';
import { ConsumerSet } from './consumer-set.ts';

const NO_MODEL: ServedModel = { version: 0, classifier: undefined };

const settings = backendSettings.extend({
  service: z
    .string()
    .regex(ID_PATTERN, "expected a service's id, such as video-streaming")
    .optional()
    .describe('the one service to serve; without it, those that have no model, and unknown flows'),
  everyService: z.boolean().default(false).describe('serve the services that have a model too, in this one process'),
});

export const applicationClassifier = defineService({
  description: "label one service's flows by application, and pass them on to the labelled topic",
  settings,
  needs: { bus: 'required', catalogApi: 'required', clusterKey: 'required', builtIn: 'required' },
  async start(given, { bus, catalogApi, clusterKey, builtIn }, host) {
    const { service: only, everyService } = given;
    if (only && everyService) throw new FlowsieveError('bad-usage', 'give --service or --every-service, not both');
    tuneForManyMessages();
    const backend = only || everyService ? await startBackend(given, host) : undefined;
    const feed = await followCatalog(catalogApi, host);
    await host.persist('create topics', () => bus.ensureTopics([LABELLED_TOPIC]));

    const consumers = new ConsumerSet(host, async (service) => {
      const model = backend ? await serveModel({ feed, builtIn }, { application: service }, backend, host) : NO_MODEL;
      return consumeService(service, model, { bus, clusterKey }, host);
    });
    const wanted = async (): Promise<string[]> => {
      // A deleted service's topic may still hold flows.
      const topics = await host.persist('list topics', () => bus.listTopics());
      const listed = feed.current.catalog.services.map(({ id }) => id);
      const others = everyService ? [] : servicesWithModel(feed.current);
      const all = [UNKNOWN_SERVICE, ...listed, ...topics.flatMap((topic) => serviceOfTopic(topic) ?? [])];
      if (only && !all.includes(only)) throw new FlowsieveError('bad-usage', `--service ${only}: no such service`);
      return only ? [only] : all.filter((id) => !others.includes(id));
    };
    if (!only) feed.onChange(() => void consumers.serve(wanted).catch(host.fail));
    await consumers.serve(wanted);
  },
});
