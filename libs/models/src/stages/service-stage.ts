import { type Catalog, isConclusive, type Service } from '@flowsieve/catalog';
import type { FlowReport } from '@flowsieve/flows';
import type { Classifier } from '../classifier.ts';
import type { Prediction } from '../confidence.ts';
import { type LabelledFlow, reportOf } from './labelled-flow.ts';

/** An unlisted name only makes an ordinary site likely. Every other rule counts as proof. */
const UNLISTED_NAME_CONFIDENCE = 0.5;

/** The first level. A rule wins over the model, and an unsure model says nothing. */
export class ServiceStage {
  private readonly classifier: Classifier;
  private readonly services: Map<string, Service>;

  constructor(classifier: Classifier, catalog: Catalog) {
    this.classifier = classifier;
    this.services = new Map(catalog.services.map((service) => [service.id, service]));
  }

  label(reports: readonly FlowReport[]): LabelledFlow[] {
    const flows = reports.map(this.labelByRule);
    const open = flows.filter(lacksService);
    if (open.length > 0) this.accept(this.classifier.predict(open.map(reportOf)), open);
    return flows;
  }

  private accept(predictions: (Prediction | undefined)[], flows: LabelledFlow[]): void {
    for (let index = 0; index < flows.length; index++) {
      const prediction = predictions[index];
      const service = prediction?.accepted && this.services.get(prediction.label);
      if (!service) continue;
      flows[index].service = service;
      flows[index].confidence = prediction.confidence;
      flows[index].basis = 'model';
    }
  }

  private readonly labelByRule = (report: FlowReport): LabelledFlow => {
    const { rule } = report;
    // A probe's catalog may be older or newer than this one.
    const service = rule && this.services.get(rule.application.service);
    if (!service)
      return { report, service: null, confidence: null, basis: null, application: null, applicationBasis: null };
    const knowsApplication = isConclusive(rule);
    return {
      report,
      service,
      confidence: rule.basis === 'unlisted-name' ? UNLISTED_NAME_CONFIDENCE : 1,
      basis: rule.basis,
      application: knowsApplication ? rule.application.id : null,
      applicationBasis: knowsApplication ? rule.basis : null,
    };
  };
}

function lacksService({ service }: LabelledFlow): boolean {
  return service === null;
}
