import { type Catalog, isConclusive, type Service } from '@flowsieve/catalog';
import type { FlowReport } from '@flowsieve/flows';
import type { Classifier } from '../classifier.ts';
import type { LabelledFlow } from './labelled-flow.ts';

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
    const flows = reports.map((report) => this.labelByRule(report));
    const open = flows.filter(({ service }) => service === null);
    if (open.length === 0) return flows;
    this.classifier.predict(open.map(({ report }) => report)).forEach((prediction, index) => {
      const service = prediction?.accepted && this.services.get(prediction.label);
      if (!service) return;
      open[index].service = service;
      open[index].confidence = prediction.confidence;
      open[index].basis = 'model';
    });
    return flows;
  }

  private labelByRule(report: FlowReport): LabelledFlow {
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
  }
}
