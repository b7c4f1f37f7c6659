import type { Catalog } from '@flowsieve/catalog';
import type { FlowReport } from '@flowsieve/flows';
import { type Backend, type Classifier, type LabelledFlow, ServiceStage } from '@flowsieve/models';
import type { Host } from '@flowsieve/runtime';
import { type ModelSource, serveModel } from './served-model.ts';

/** The first level, always with the current catalog and the promoted service model. */
interface ServiceLevel {
  readonly modelVersion: number;
  readonly classifier: Classifier;
  label(reports: readonly FlowReport[]): LabelledFlow[];
}

export async function serveServiceLevel(source: ModelSource, backend: Backend, host: Host): Promise<ServiceLevel> {
  const served = await serveModel(source, 'service', backend, host);
  let built: { classifier: Classifier; catalog: Catalog; stage: ServiceStage } | undefined;
  return {
    get modelVersion() {
      return served.version;
    },
    get classifier() {
      return served.classifier as Classifier;
    },
    label(reports) {
      const classifier = served.classifier as Classifier;
      const { catalog } = source.feed.current;
      if (built?.classifier !== classifier || built.catalog !== catalog) {
        built = { classifier, catalog, stage: new ServiceStage(classifier, catalog) };
      }
      return built.stage.label(reports);
    },
  };
}
