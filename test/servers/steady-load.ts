import { setTimeout as sleep } from 'node:timers/promises';
import { retry } from '@flowsieve/bus';
import type { FlowReport } from '@flowsieve/flows';
import { ReportWriter } from '@flowsieve/reports';
import type { Cluster } from './cluster.ts';
import { bootState } from './sample-reports.ts';

/** A mirror port that reports the same traffic again and again, each time as a new home's. */
export class SteadyLoad {
  /** Homes whose reports Kafka has taken. They are `home-0` and so on, under the probe's scope. */
  homes = 0;
  private readonly cluster: Cluster;
  private readonly writer: ReportWriter;
  private readonly reports: readonly FlowReport[];
  private readonly numbered: number;
  private isRunning = false;
  private running = Promise.resolve();

  constructor(cluster: Cluster, probe: string, reports: readonly FlowReport[]) {
    this.cluster = cluster;
    this.writer = new ReportWriter({ probe: cluster.identity(probe), sealingKey: cluster.addressKeys.publicKey });
    this.reports = reports;
    this.numbered = reports.filter(({ sequence }) => sequence !== null).length;
  }

  async sendHome(): Promise<void> {
    const reports = this.reports.map((report) => ({
      ...report,
      subscriber: `home-${this.homes}`,
      sequence: report.sequence === null ? null : this.homes * this.numbered + report.sequence,
    }));
    const messages = this.writer.split(reports).map((some) => this.writer.write(some, bootState('steady')));
    await retry(
      () => this.cluster.bus.produce(messages),
      new AbortController().signal,
      () => undefined,
    );
    this.homes++;
  }

  start(homesPerSecond: number): void {
    this.isRunning = true;
    this.running = (async () => {
      while (this.isRunning) await Promise.all([this.sendHome(), sleep(1000 / homesPerSecond)]);
    })();
  }

  stop(): Promise<void> {
    this.isRunning = false;
    return this.running;
  }
}
