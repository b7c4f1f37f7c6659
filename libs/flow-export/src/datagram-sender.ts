import { createSocket, type Socket } from 'node:dgram';
import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Collector } from './collector.ts';

/** Leaves room for IPv6 and a tunnel in a 1,500-byte packet. */
export const MAX_DATAGRAM_BYTES = 1392;
/** 22 MB, or some 40,000 flows. */
const MAX_WAITING_DATAGRAMS = 16_384;
/** After a pause, this much of a second's datagrams may leave at once. */
const BURST_SECONDS = 0.01;
/** A collector with Linux's default socket buffer holds some 90, so bursts stay below that while the queue has room. */
const GENTLE_BURST = 32;
/** How often a collector that fails is looked up again, since it may have moved. */
const RETRY_MILLISECONDS = 2000;
/** Time for the last datagram's refusal to come back over a local network. */
const LAST_WORD_MILLISECONDS = 10;

/** A record is a flow's direction or a sampled packet. Each one offered ends up sent or dropped. */
export class ExportCounters {
  sentRecords = 0;
  droppedRecords = 0;
  datagrams = 0;
  /** Failed look-ups and sends, and refusals. UDP does not tell of every datagram that is lost. */
  errors = 0;
  lastError: string | null = null;
}

/** One long-lived UDP socket behind a bounded queue, emptied at an even pace. */
export class DatagramSender {
  readonly counters = new ExportCounters();
  readonly collector: Collector;
  onError: (() => void) | undefined;
  private readonly datagramsPerSecond: number;
  private readonly waiting: { bytes: Buffer; records: number }[] = [];
  private socket: Socket | undefined;
  private peer = '';
  private inFlight = 0;
  private credit = 0;
  private creditedAt = 0;
  private paceTimer: NodeJS.Timeout | undefined;
  private retryTimer: NodeJS.Timeout | undefined;
  private isStopped = false;

  constructor(collector: Collector, datagramsPerSecond: number) {
    this.collector = collector;
    this.datagramsPerSecond = datagramsPerSecond;
  }

  /** While this is false, callers drop and count their records. So templates are never what is lost. */
  get hasRoom(): boolean {
    return this.socket !== undefined && this.waiting.length + this.inFlight < MAX_WAITING_DATAGRAMS;
  }

  get localAddress(): string | undefined {
    return this.socket?.address().address;
  }

  /** A failure is counted, and tried again later. */
  async start(): Promise<void> {
    let socket: Socket | undefined;
    try {
      const { address, family } = await lookup(this.collector.host, { verbatim: false });
      if (address === this.peer) return;
      socket = createSocket(family === 6 ? 'udp6' : 'udp4').unref();
      socket.connect(this.collector.port, address);
      await once(socket, 'connect');
      if (this.isStopped) return;
      this.peer = address;
      [this.socket, socket] = [socket.on('error', this.fail), this.socket];
    } catch (error) {
      this.fail(error as Error);
    } finally {
      socket?.close();
    }
  }

  add(bytes: Buffer, records: number): void {
    this.waiting.push({ bytes, records });
    this.paceTimer ??= setTimeout(this.sendDue, 0);
  }

  /** Waits until all that was added has left, or until `signal` aborts. */
  async drain(signal?: AbortSignal): Promise<void> {
    while (this.waiting.length + this.inFlight > 0 && !signal?.aborted) await sleep(1);
  }

  async stop(milliseconds: number): Promise<void> {
    await this.drain(AbortSignal.timeout(milliseconds));
    for (const { records } of this.waiting.splice(0)) this.counters.droppedRecords += records;
    await sleep(LAST_WORD_MILLISECONDS);
    this.isStopped = true;
    clearTimeout(this.retryTimer);
    this.socket?.close();
    this.socket = undefined;
  }

  private readonly sendDue = (): void => {
    const { counters, datagramsPerSecond } = this;
    const now = performance.now();
    const earned = ((now - this.creditedAt) / 1000) * datagramsPerSecond;
    this.credit = Math.min(this.credit + earned, this.largestBurst());
    this.creditedAt = now;
    for (const { bytes, records } of this.waiting.splice(0, Math.floor(this.credit))) {
      this.credit--;
      this.inFlight++;
      this.socket?.send(bytes, (error) => {
        this.inFlight--;
        if (error) {
          counters.droppedRecords += records;
          this.fail(error);
        } else {
          counters.sentRecords += records;
          counters.datagrams++;
        }
      });
    }
    this.paceTimer = this.waiting.length > 0 ? setTimeout(this.sendDue, 1) : undefined;
  };

  private largestBurst(): number {
    const most = 1 + BURST_SECONDS * this.datagramsPerSecond;
    const gentle = Math.max(GENTLE_BURST, this.datagramsPerSecond / 1000);
    return this.waiting.length > MAX_WAITING_DATAGRAMS / 2 ? most : Math.min(most, gentle);
  }

  private readonly fail = (error: NodeJS.ErrnoException): void => {
    this.counters.errors++;
    this.counters.lastError = error.code === 'ECONNREFUSED' ? 'nothing listens on that port' : error.message;
    this.onError?.();
    if (this.isStopped) return;
    this.retryTimer ??= setTimeout(() => {
      this.retryTimer = undefined;
      void this.start();
    }, RETRY_MILLISECONDS).unref();
  };
}
