import { disclosedLabel, UNKNOWN_SERVICE } from '@flowsieve/catalog';
import type { Classifier, LabelledFlow } from '@flowsieve/models';
import type { Metrics } from '@flowsieve/runtime';

type Result = 'right' | 'wrong' | 'unknown';

/** Counts in plain numbers, because prom-client builds a key from the labels at each increment. */
class CountsByService {
  private readonly counts = new Map<string, Map<string, { total: number }>>();
  private readonly expose: (service: string, value: string, read: () => number) => void;

  constructor(metrics: Metrics, name: string, help: string, label: string) {
    this.expose = (service, value, read) => {
      metrics.counterOf(name, help, read, { service, [label]: value });
    };
  }

  add(service: string, value: string): void {
    let values = this.counts.get(service);
    if (!values) this.counts.set(service, (values = new Map<string, { total: number }>()));
    const known = values.get(value);
    if (known) known.total++;
    else {
      const count = { total: 1 };
      values.set(value, count);
      this.expose(service, value, () => count.total);
    }
  }
}

/** How flows were labelled, and how the model does on those whose service a rule has proved. */
export class LabelMetrics {
  private readonly labels: CountsByService;
  private readonly checks: CountsByService;

  constructor(metrics: Metrics) {
    this.labels = new CountsByService(metrics, 'classified_flows_total', 'Flows that have ended', 'basis');
    this.checks = new CountsByService(
      metrics,
      'model_checks_total',
      "The service model's answers on a sample of the flows that rules labelled",
      'result',
    );
  }

  count(flows: readonly LabelledFlow[], classifier: Classifier): void {
    const sample: LabelledFlow[] = [];
    for (const flow of flows) {
      if (flow.report.kind !== 'final') continue;
      this.labels.add(nameOf(flow), flow.basis ?? 'none');
      // A rule that names the application leaves a flow its windows only if the probe has sampled it.
      if (flow.applicationBasis !== null && flow.report.windows.length > 0) sample.push(flow);
    }
    if (sample.length > 0) this.check(sample, classifier);
  }

  private check(sample: readonly LabelledFlow[], classifier: Classifier): void {
    classifier.predict(sample.map(({ report }) => report)).forEach((prediction, index) => {
      const truth = sample[index].service?.id;
      if (!prediction || !truth) return;
      const result: Result = !prediction.accepted ? 'unknown' : prediction.label === truth ? 'right' : 'wrong';
      // To say nothing of a service that it was never taught is no miss.
      if (result !== 'unknown' || classifier.model.labels.includes(truth))
        this.checks.add(nameOf(sample[index]), result);
    });
  }
}

/** On one gateway, even a total is one home's. */
function nameOf(flow: LabelledFlow): string {
  return disclosedLabel(flow, false).service ?? UNKNOWN_SERVICE;
}
