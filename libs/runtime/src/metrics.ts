import { collectDefaultMetrics, Counter, Gauge, Histogram, Registry } from 'prom-client';

const PREFIX = 'flowsieve_';
/** prom-client samples the event loop's delay on a timer, which at its default of 10 ms is most of an idle service's work. */
const EVENT_LOOP_SAMPLE_MILLISECONDS = 250;

/** A process's metrics. Names get the prefix `flowsieve_`, and asking twice for one gives the same metric. */
export class Metrics {
  readonly registry = new Registry();
  private readonly refreshers: (() => void)[] = [];

  constructor() {
    collectDefaultMetrics({ register: this.registry, eventLoopMonitoringPrecision: EVENT_LOOP_SAMPLE_MILLISECONDS });
  }

  counter<Label extends string>(name: string, help: string, labelNames: readonly Label[] = []): Counter<Label> {
    return this.find(name, (named) => new Counter({ ...named, help, labelNames }));
  }

  gauge<Label extends string>(name: string, help: string, labelNames: readonly Label[] = []): Gauge<Label> {
    return this.find(name, (named) => new Gauge({ ...named, help, labelNames }));
  }

  histogram<Label extends string>(
    name: string,
    help: string,
    buckets: number[],
    labelNames: readonly Label[] = [],
  ): Histogram<Label> {
    return this.find(name, (named) => new Histogram({ ...named, help, labelNames, buckets }));
  }

  /** Adds to a counter, by its name. Too slow for each flow. */
  add(name: string, help: string, labels: Record<string, string>, amount: number): void {
    this.counter(name, help, Object.keys(labels)).inc(labels, amount);
  }

  /** Exposes a total that a library keeps in a plain number, as hot paths do. */
  counterOf(name: string, help: string, read: () => number, labels: Record<string, string> = {}): void {
    const counter = this.counter(name, help, Object.keys(labels));
    let exposed = 0;
    this.beforeScrape(() => {
      const total = Math.max(exposed, read());
      counter.inc(labels, total - exposed);
      exposed = total;
    });
  }

  gaugeOf(name: string, help: string, read: () => number, labels: Record<string, string> = {}): void {
    const gauge = this.gauge(name, help, Object.keys(labels));
    this.beforeScrape(() => {
      gauge.set(labels, read());
    });
  }

  beforeScrape(refresh: () => void): void {
    this.refreshers.push(refresh);
  }

  scrape(): Promise<string> {
    for (const refresh of this.refreshers) refresh();
    return this.registry.metrics();
  }

  private find<Metric>(name: string, create: (named: { name: string; registers: Registry[] }) => Metric): Metric {
    const existing = this.registry.getSingleMetric(PREFIX + name) as Metric | undefined;
    return existing ?? create({ name: PREFIX + name, registers: [this.registry] });
  }
}
