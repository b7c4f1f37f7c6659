import type { Catalog, Service } from '@flowsieve/catalog';
import type { FlowReport } from '@flowsieve/flows';
import type { Backend } from './backend.ts';
import { Classifier } from './classifier.ts';
import type { ModelSet } from './model-set.ts';
import { labelApplications } from './stages/application-stage.ts';
import type { LabelledFlow } from './stages/labelled-flow.ts';
import { ServiceStage } from './stages/service-stage.ts';

/** Both levels in one process. The cluster runs the same two stages apart. */
export class Labeller {
  private readonly backend: Backend;
  private readonly models: ModelSet;
  private readonly serviceClassifier: Classifier;
  private readonly serviceStage: ServiceStage;
  private readonly applicationClassifiers = new Map<string, Classifier>();

  constructor(backend: Backend, models: ModelSet, catalog: Catalog) {
    this.backend = backend;
    this.models = models;
    this.serviceClassifier = new Classifier(backend, models.representation, models.service);
    this.serviceStage = new ServiceStage(this.serviceClassifier, catalog);
  }

  label(reports: readonly FlowReport[]): LabelledFlow[] {
    const flows = this.serviceStage.label(reports);
    for (const [service, open] of lackingApplication(flows)) {
      const classifier = this.applicationClassifier(service.id);
      if (classifier) labelApplications(classifier, open);
    }
    return flows;
  }

  /** Frees the models' tensors. */
  dispose(): void {
    for (const classifier of [this.serviceClassifier, ...this.applicationClassifiers.values()]) classifier.dispose();
  }

  private applicationClassifier(service: string): Classifier | undefined {
    const model = this.models.applications.get(service);
    if (model && !this.applicationClassifiers.has(service)) {
      this.applicationClassifiers.set(service, new Classifier(this.backend, this.models.representation, model));
    }
    return this.applicationClassifiers.get(service);
  }
}

function lackingApplication(flows: readonly LabelledFlow[]): Map<Service, LabelledFlow[]> {
  const byService = new Map<Service, LabelledFlow[]>();
  for (const flow of flows) {
    if (flow.service === null || flow.application !== null) continue;
    const open = byService.get(flow.service);
    if (open) open.push(flow);
    else byService.set(flow.service, [flow]);
  }
  return byService;
}
