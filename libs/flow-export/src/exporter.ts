import type { DatagramSender, ExportCounters } from './datagram-sender.ts';

export type ExportProtocol = 'ipfix' | 'netflow' | 'sflow';

export interface CollectorStatus {
  protocol: ExportProtocol;
  collector: string;
  /** Kept up to date. */
  counters: Readonly<ExportCounters>;
}

/** How long a service's stop waits for the queues. */
const STOP_MILLISECONDS = 2000;

/** What the exporters share: a sender for each collector. */
export abstract class Exporter {
  readonly collectors: CollectorStatus[] = [];
  onError: ((collector: CollectorStatus) => void) | undefined;
  protected readonly senders: DatagramSender[] = [];

  /** Never fails: a collector that cannot be reached shows in its counters, and is tried again. */
  async start(): Promise<void> {
    await Promise.all(this.senders.map((sender) => sender.start()));
  }

  /** Waits until the queues are empty. For callers that would rather be slowed than drop records. */
  async drain(signal?: AbortSignal): Promise<void> {
    await Promise.all(this.senders.map((sender) => sender.drain(signal)));
  }

  async stop(): Promise<void> {
    await Promise.all(this.senders.map((sender) => sender.stop(STOP_MILLISECONDS)));
  }

  protected addSender(protocol: ExportProtocol, sender: DatagramSender): DatagramSender {
    this.senders.push(sender);
    const status = { protocol, collector: sender.collector.name, counters: sender.counters };
    this.collectors.push(status);
    sender.onError = () => this.onError?.(status);
    return sender;
  }
}
