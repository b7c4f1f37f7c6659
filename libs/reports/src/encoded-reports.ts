import { BinaryReader, BinaryWriter } from '@bufbuild/protobuf/wire';
import { Report } from '@flowsieve/proto/reports';
import { malformed, requireValid } from './refusal.ts';
import { checkReport } from './report-limits.ts';
import { WindowReader } from './window-codec.ts';

/** Above a report with all its packets. Fields of a later release are passed on, and count too. */
const MAX_REPORT_BYTES = 32 << 10;
/** `windows`, `earlier_windows` and `first_packets`. */
const MATRIX_FIELDS = [14, 17, 18];

/** Through one writer, since making one costs more than a report does. */
export function encodeReports(reports: readonly Report[]): Uint8Array[] {
  const writer = new BinaryWriter();
  for (const report of reports) Report.encode(report, writer.fork()).join();
  const reader = new BinaryReader(writer.finish());
  return reports.map(() => reader.bytes());
}

/** Copies the other fields as they are, so that a later release's survive. */
export function withoutMatrices(encoded: Uint8Array): Uint8Array {
  const reader = new BinaryReader(encoded);
  const kept = Buffer.allocUnsafe(encoded.length);
  let length = 0;
  for (let at = 0; at < encoded.length;) {
    const [field, wireType] = reader.tag();
    reader.skip(wireType, field);
    if (MATRIX_FIELDS.includes(field)) at = reader.pos;
    while (at < reader.pos) kept[length++] = encoded[at++];
  }
  return kept.subarray(0, length);
}

/** Reads and checks the reports that lie within one payload, through one reader. */
export class ReportDecoder {
  readonly windows = new WindowReader();
  private readonly reader: BinaryReader;
  private readonly start: number;

  constructor(payload: Uint8Array) {
    this.reader = new BinaryReader(payload);
    this.start = payload.byteOffset;
  }

  decode(encoded: Uint8Array): Report {
    const { reader } = this;
    requireValid(encoded.length > 0 && encoded.length <= MAX_REPORT_BYTES, "a report's size");
    const at = (reader.pos = encoded.byteOffset - this.start);
    let report: Report;
    try {
      report = Report.decode(reader, encoded.length);
    } catch (error) {
      throw malformed(error);
    }
    // One that reads on into its neighbour would fail at the next stage, and take others' reports with it.
    requireValid(reader.pos === at + encoded.length, "a report's end");
    checkReport(report);
    return report;
  }
}
