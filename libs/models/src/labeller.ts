import { type Catalog, isConclusive, type RuleBasis, type Service } from '@flowsieve/catalog';
import type { FlowReport } from '@flowsieve/flows';
import type { Backend } from './backend.ts';
import { Classifier } from './classifier.ts';
import type { Prediction } from './confidence.ts';
import type { ModelSet } from './model-set.ts';

export type Basis = RuleBasis | 'model';

/** What is unknown is null. */
export interface LabelledFlow {
  report: FlowReport;
  service: Service | null;
  confidence: number | null;
  basis: Basis | null;
  application: string | null;
  applicationBasis: Basis | null;
}

/** An unlisted name only makes an ordinary site likely. Every other rule counts as proof. */
const UNLISTED_NAME_CONFIDENCE = 0.5;

/** The two levels, as stages over batches. A rule wins over a model, and an unsure model says nothing. */
export class Labeller {
  private readonly backend: Backend;
  private readonly models: ModelSet;
  private readonly services: Map<string, Service>;
  private readonly serviceClassifier: Classifier;
  private readonly applicationClassifiers = new Map<string, Classifier>();

  constructor(backend: Backend, models: ModelSet, catalog: Catalog) {
    this.backend = backend;
    this.models = models;
    this.services = new Map(catalog.services.map((service) => [service.id, service]));
    this.serviceClassifier = new Classifier(backend, models.representation, models.service);
  }

  label(reports: readonly FlowReport[]): LabelledFlow[] {
    const flows = this.labelServices(reports);
    this.labelApplications(flows);
    return flows;
  }

  labelServices(reports: readonly FlowReport[]): LabelledFlow[] {
    const flows = reports.map((report) => this.labelByRule(report));
    const open = flows.filter(({ service }) => service === null);
    forAccepted(this.serviceClassifier, open, (flow, { label, confidence }) => {
      const service = this.services.get(label);
      if (!service) return;
      flow.service = service;
      flow.confidence = confidence;
      flow.basis = 'model';
    });
    return flows;
  }

  /** Fills in the application of flows that have only a service. */
  labelApplications(flows: readonly LabelledFlow[]): void {
    const open = flows.filter(({ service, application }) => service !== null && application === null);
    for (const service of new Set(open.map((flow) => flow.service))) {
      const classifier = service && this.applicationClassifier(service.id);
      if (!classifier) continue;
      const ofService = open.filter((flow) => flow.service === service);
      forAccepted(classifier, ofService, (flow, { label }) => {
        flow.application = label;
        flow.applicationBasis = 'model';
      });
    }
  }

  private labelByRule(report: FlowReport): LabelledFlow {
    const { rule } = report;
    if (!rule)
      return { report, service: null, confidence: null, basis: null, application: null, applicationBasis: null };
    const knowsApplication = isConclusive(rule);
    return {
      report,
      service: this.services.get(rule.application.service) ?? null,
      confidence: rule.basis === 'unlisted-name' ? UNLISTED_NAME_CONFIDENCE : 1,
      basis: rule.basis,
      application: knowsApplication ? rule.application.id : null,
      applicationBasis: knowsApplication ? rule.basis : null,
    };
  }

  private applicationClassifier(service: string): Classifier | undefined {
    const model = this.models.applications.get(service);
    if (model && !this.applicationClassifiers.has(service)) {
      this.applicationClassifiers.set(service, new Classifier(this.backend, this.models.representation, model));
    }
    return this.applicationClassifiers.get(service);
  }
}

function forAccepted(
  classifier: Classifier,
  flows: readonly LabelledFlow[],
  apply: (flow: LabelledFlow, prediction: Prediction) => void,
): void {
  if (flows.length === 0) return;
  classifier.predict(flows.map(({ report }) => report)).forEach((prediction, index) => {
    if (prediction?.accepted) apply(flows[index], prediction);
  });
}
