// Reports on their way to another thread. Cloning them as objects would take longer than labelling them.
import type { RuleBasis } from '@flowsieve/catalog';
import type { Address } from '@flowsieve/packets';
import type { FlowReport } from './flow-report.ts';
import type { PacketWindow } from './packet-window.ts';

export interface PackedReports {
  /** The fields, in the order in which `Packer` writes them. What is no number stands as its index in `values`. */
  numbers: Float64Array;
  values: unknown[];
}

/** Room for a report without its windows, and for a window without its packets. */
const MAX_FIXED_NUMBERS = 40;

/** Windows that several reports share are shared again after `unpackReports`. */
export function packReports(reports: readonly FlowReport[]): PackedReports {
  const packer = new Packer(reports.length);
  for (const report of reports) packer.report(report);
  return packer.result();
}

export function unpackReports(packed: PackedReports): FlowReport[] {
  const unpacker = new Unpacker(packed);
  const reports: FlowReport[] = [];
  while (!unpacker.isDone()) reports.push(unpacker.report());
  return reports;
}

class Packer {
  private numbers: Float64Array;
  private length = 0;
  private readonly valueIndices = new Map<unknown, number>();
  private readonly windowIndices = new Map<PacketWindow, number>();

  constructor(reportCount: number) {
    this.numbers = new Float64Array(reportCount * MAX_FIXED_NUMBERS);
  }

  result(): PackedReports {
    return { numbers: this.numbers.slice(0, this.length), values: [...this.valueIndices.keys()] };
  }

  report(report: FlowReport): void {
    const { rule } = report;
    this.reserve(MAX_FIXED_NUMBERS);
    this.value(report.kind);
    this.number(report.sequence ?? NaN);
    this.value(report.endReason);
    this.value(report.subscriber);
    this.number(report.protocol);
    this.all(report.client);
    this.number(report.clientPort);
    this.all(report.server);
    this.number(report.serverPort);
    this.number(Number(report.clientIsHome));
    this.number(report.start);
    this.number(report.countedFrom);
    this.number(report.end);
    this.number(report.packetsUp);
    this.number(report.packetsDown);
    this.number(report.bytesUp);
    this.number(report.bytesDown);
    this.value(report.quality);
    this.number(report.appliedDscp ?? NaN);
    this.value(report.serverName);
    this.value(rule?.basis);
    if (rule) {
      this.value(rule.application.service);
      this.value(rule.application.id);
    }
    this.windows(report.windows);
    this.windows(report.earlierWindows);
    this.value(report.firstPackets);
  }

  private windows(windows: readonly PacketWindow[]): void {
    const { windowIndices } = this;
    this.number(windows.length);
    for (const window of windows) {
      const known = windowIndices.get(window);
      this.reserve(MAX_FIXED_NUMBERS + window.packets.length);
      this.number(known ?? windowIndices.size);
      if (known !== undefined) continue;
      windowIndices.set(window, windowIndices.size);
      this.all([Number(window.isUdp), Number(window.atOpening), window.offset, window.packets.length]);
      this.all(window.packets);
    }
  }

  private value(value: unknown): void {
    const { valueIndices } = this;
    let index = valueIndices.get(value);
    if (index === undefined) valueIndices.set(value, (index = valueIndices.size));
    this.number(index);
  }

  private all(numbers: readonly number[]): void {
    for (const number of numbers) this.number(number);
  }

  private number(number: number): void {
    this.numbers[this.length++] = number;
  }

  private reserve(count: number): void {
    if (this.length + count <= this.numbers.length) return;
    const larger = new Float64Array(2 * (this.length + count));
    larger.set(this.numbers);
    this.numbers = larger;
  }
}

class Unpacker {
  private readonly numbers: Float64Array;
  private readonly values: unknown[];
  private at = 0;
  private readonly knownWindows: PacketWindow[] = [];

  constructor({ numbers, values }: PackedReports) {
    this.numbers = numbers;
    this.values = values;
  }

  isDone(): boolean {
    return this.at === this.numbers.length;
  }

  report(): FlowReport {
    return {
      kind: this.value() as FlowReport['kind'],
      sequence: this.numberOrNull(),
      endReason: this.value() as FlowReport['endReason'],
      subscriber: this.value() as string | null,
      protocol: this.integer(),
      client: this.address(),
      clientPort: this.integer(),
      server: this.address(),
      serverPort: this.integer(),
      clientIsHome: this.integer() === 1,
      start: this.number(),
      countedFrom: this.number(),
      end: this.number(),
      packetsUp: this.number(),
      packetsDown: this.number(),
      bytesUp: this.number(),
      bytesDown: this.number(),
      quality: this.value() as FlowReport['quality'],
      appliedDscp: this.numberOrNull(),
      serverName: this.value() as string | null,
      rule: this.rule(),
      windows: this.windows(),
      earlierWindows: this.windows(),
      firstPackets: this.value() as Uint8Array[],
    };
  }

  private rule(): FlowReport['rule'] {
    const basis = this.value() as RuleBasis | undefined;
    return basis && { application: { service: this.value() as string, id: this.value() as string }, basis };
  }

  private windows(): PacketWindow[] {
    const windows: PacketWindow[] = [];
    for (let left = this.integer(); left > 0; left--)
      windows.push((this.knownWindows[this.integer()] ??= this.window()));
    return windows;
  }

  private window(): PacketWindow {
    const isUdp = this.integer() === 1;
    const atOpening = this.integer() === 1;
    const offset = this.integer();
    const packets = new Array<number>(this.integer());
    for (let row = 0; row < packets.length; row++) packets[row] = this.integer();
    return { isUdp, atOpening, offset, packets };
  }

  private address(): Address {
    return [this.integer(), this.integer(), this.integer(), this.integer()];
  }

  private value(): unknown {
    return this.values[this.integer()];
  }

  private numberOrNull(): number | null {
    const number = this.number();
    return Number.isNaN(number) ? null : number;
  }

  private integer(): number {
    return this.number() | 0;
  }

  private number(): number {
    return this.numbers[this.at++];
  }
}
