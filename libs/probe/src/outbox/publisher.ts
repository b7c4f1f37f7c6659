import { EventEmitter, once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Bus, retry } from '@flowsieve/bus';
import type { FlowReport } from '@flowsieve/flows';
import { type ProbeState, REPORTS_TOPIC, type ReportWriter } from '@flowsieve/reports';
import type { Host } from '@flowsieve/runtime';
import type { Outbox, Shipment } from './outbox.ts';

/** A send that takes longer counts as an outage. It is also the most that a crash during an outage loses. */
const TICK_MILLISECONDS = 1000;
/** How long a stop waits for a bus that seems to work. */
const LAST_TRY_MILLISECONDS = 10_000;
const MAX_PENDING_REPORTS = 1024;
/** Past this, a source that can wait does, and the reports of one that cannot go to disk. */
const MAX_HELD_BYTES = 2 << 20;

export interface PublisherOptions {
  bus: Bus;
  writer: ReportWriter;
  outbox: Outbox;
  /** A file or a pipe can wait for room, so none of its reports is ever dropped. */
  sourceCanWait: boolean;
  state(): Pick<ProbeState, 'catalogRevision' | 'modelVersion' | 'droppedPackets'>;
}

/** Sends reports with one request in flight, so batches grow with the load, and keeps them while the bus is away. */
export class Publisher {
  private readonly options: PublisherOptions;
  private readonly host: Host;
  private readonly events = new EventEmitter<{ work: []; room: [] }>();
  private readonly closing = new AbortController();
  private readonly ticker: NodeJS.Timeout;
  private pending: FlowReport[] = [];
  private boot = '';
  private droppedBeforeBoot = { reports: 0, trafficBytes: 0 };
  /** The sum of the loss counters in the last batch that was written. */
  private announcedLoss = 0;
  private sendingSince = Infinity;
  private hasFailed = false;

  constructor(options: PublisherOptions, host: Host) {
    this.options = options;
    this.host = host;
    this.ticker = setInterval(() => void this.tick().catch(host.fail), TICK_MILLISECONDS);
    host.metrics.gaugeOf('outbox_connected', '0 while Kafka does not take the reports', () => Number(!this.isAway));
    this.run().catch((error: unknown) => {
      if (!this.closing.signal.aborted) host.fail(error);
    });
  }

  private get isAway(): boolean {
    return this.hasFailed || performance.now() - this.sendingSince > TICK_MILLISECONDS;
  }

  /** The reports that follow are numbered from 0 again. */
  begin(boot: string): void {
    this.seal();
    this.boot = boot;
    this.droppedBeforeBoot = { ...this.options.outbox.dropped };
    this.announcedLoss = 0;
  }

  async publish(reports: readonly FlowReport[]): Promise<void> {
    const { outbox, sourceCanWait } = this.options;
    for (const report of reports) this.pending.push(report);
    if (this.pending.length >= MAX_PENDING_REPORTS) this.seal();
    this.events.emit('work');
    if (!sourceCanWait) return;
    const hasRoom = (): boolean => outbox.memoryBytes < MAX_HELD_BYTES && outbox.bytes < outbox.maxBytes;
    await this.until(hasRoom, this.host.stopping);
  }

  /** Waits until all is delivered, or `signal` aborts. */
  async flush(signal: AbortSignal): Promise<void> {
    this.seal();
    this.events.emit('work');
    await this.until(() => this.options.outbox.isEmpty, signal);
  }

  /** Returns false if some reports are neither delivered nor on disk. */
  async close(): Promise<boolean> {
    const { outbox } = this.options;
    if (!this.isAway) await this.flush(AbortSignal.timeout(LAST_TRY_MILLISECONDS));
    this.closing.abort();
    clearInterval(this.ticker);
    this.seal();
    return outbox.memoryBytes === 0 || outbox.store();
  }

  private async until(holds: () => boolean, signal: AbortSignal): Promise<void> {
    while (!holds() && !signal.aborted) await once(this.events, 'room', { signal }).catch(() => undefined);
  }

  private async run(): Promise<void> {
    const { outbox } = this.options;
    const { signal } = this.closing;
    // New reports and the backlog take turns, so that verdicts are in real time again as soon as the bus is back.
    const sendRound = async (): Promise<void> => {
      this.seal();
      if (outbox.memoryBytes > 0) await this.send(outbox.nextHeld());
      const stored = await outbox.nextStored();
      if (stored) await this.send(stored);
    };
    while (!signal.aborted) {
      if (this.pending.length === 0 && outbox.isEmpty) await once(this.events, 'work', { signal });
      await retry(sendRound, signal, ({ message }) => {
        this.hasFailed = true;
        this.host.warn('could not send reports; keeping them', { cause: message, outboxBytes: outbox.bytes });
      });
    }
  }

  private async send(shipment: Shipment): Promise<void> {
    const { bus, outbox } = this.options;
    this.sendingSince = performance.now();
    await bus.produce(shipment.parcels.map(({ value }) => ({ topic: REPORTS_TOPIC, value })));
    if (this.hasFailed) this.host.log.info({ outboxBytes: outbox.bytes }, 'sending reports again');
    this.sendingSince = Infinity;
    this.hasFailed = false;
    await outbox.confirm(shipment);
    this.events.emit('room');
  }

  private async tick(): Promise<void> {
    const { outbox, sourceCanWait } = this.options;
    // Lets an answer in that came while the process was busy.
    if (this.isAway) await sleep(0);
    this.seal();
    if (this.isAway || (!sourceCanWait && outbox.memoryBytes > MAX_HELD_BYTES)) {
      await outbox.store();
      if (!sourceCanWait) await outbox.trim();
      // A batch that only had the counters is not stored.
      this.announcedLoss = 0;
      this.events.emit('room');
    }
    if (!outbox.isEmpty) this.events.emit('work');
  }

  /** Turns the pending reports into messages. With none, it still tells the cluster of new losses. */
  private seal(): void {
    const { writer, outbox } = this.options;
    const state = {
      ...this.options.state(),
      boot: this.boot,
      droppedReports: outbox.dropped.reports - this.droppedBeforeBoot.reports,
      droppedBytes: outbox.dropped.trafficBytes - this.droppedBeforeBoot.trafficBytes,
    };
    const loss = state.droppedPackets + state.droppedReports;
    // A late verdict is of no use.
    const batches = writer.split(this.hasFailed ? this.pending.filter(isCounting) : this.pending);
    this.pending = [];
    if (batches.length === 0 && loss > this.announcedLoss && !this.isAway && this.boot !== '') batches.push([]);
    if (batches.length > 0) this.announcedLoss = loss;
    outbox.add(
      batches.map((reports) => ({
        value: writer.write(reports, state).value,
        reports: reports.reduce((count, report) => count + Number(isCounting(report)), 0),
        trafficBytes: reports.reduce((sum, { bytesUp, bytesDown }) => sum + bytesUp + bytesDown, 0),
      })),
    );
  }
}

function isCounting({ kind }: FlowReport): boolean {
  return kind !== 'early';
}
