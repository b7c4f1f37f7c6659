import type { EndReason, FlowReport } from '@flowsieve/flows';
import { type Address, isIpv4 } from '@flowsieve/packets';
import { type ExportLabel, Interface, markOf } from '../export-label.ts';
import { type Dialect, writeUint64 } from './dialects.ts';
import { FIRST_TEMPLATE_ID, MessageWriter, type OnDatagram } from './message-writer.ts';
import {
  APPLICATION_ID_BYTES,
  applicationIdBytes,
  Element,
  type Field,
  paddedText,
  templateRecord,
  TEXT_STEP,
  textWidth,
} from './templates.ts';

const NAME_TEMPLATE = FIRST_TEMPLATE_ID;
const NAME_BYTES = 96;
const NAME_FIELDS: Field[] = [
  [Element.applicationId, APPLICATION_ID_BYTES],
  [Element.applicationName, NAME_BYTES],
  [Element.applicationDescription, NAME_BYTES],
];
const CLASS_BYTES = 16;
const SERVICE_BYTES = 32;
const FIXED_FIELDS: Field[] = [
  [Element.sourcePort, 2],
  [Element.destinationPort, 2],
  [Element.protocol, 1],
  [Element.classOfService, 1],
  [Element.ingressInterface, 2],
  [Element.egressInterface, 2],
  [Element.endReason, 1],
  [Element.bytes, 8],
  [Element.packets, 8],
];
const bytesOf = (fields: readonly Field[]): number => fields.reduce((sum, [, bytes]) => sum + bytes, 0);
const FIXED_BYTES = bytesOf(FIXED_FIELDS);
/** RFC 5102, section 5.11.3. */
const END_REASONS: Record<EndReason, number> = { idle: 1, closed: 3, stopped: 4, evicted: 5 };
const ACTIVE_TIMEOUT = 2;

/** A label's part of a record. */
interface LabelFields {
  bytes: Buffer;
  nameWidth: number;
}

/** Writes flows for one collector. Each template and name goes out before the first record that needs it. */
export class FlowEncoder {
  readonly writer: MessageWriter;
  private readonly dialect: Dialect;
  private readonly domain: number;
  private readonly descriptionOf: (name: string) => string;
  private readonly announcedLabels = new Map<string, LabelFields>();
  /** Sizes of records without their label and subscriber, by template id. */
  private readonly announcedTemplates = new Map<number, number>();

  constructor(dialect: Dialect, domain: number, descriptionOf: (name: string) => string, onDatagram: OnDatagram) {
    this.dialect = dialect;
    this.domain = domain;
    this.descriptionOf = descriptionOf;
    this.writer = new MessageWriter(dialect, onDatagram);
  }

  /** Takes the collector to know nothing, as after its restart. */
  announceAgain(): void {
    this.announcedLabels.clear();
    this.announcedTemplates.clear();
  }

  /** Writes one record for each direction that has packets. */
  add(report: FlowReport, label: ExportLabel): void {
    const { dialect, writer } = this;
    const { view, bytes } = writer;
    const end = Math.floor(report.end / 1000);
    const start = Math.min(end, Math.floor(report.countedFrom / 1000));
    const isShort = isIpv4(report.client, 0) && isIpv4(report.server, 0);
    const fields = this.announcedLabels.get(label.name) ?? this.announceLabel(label);
    const subscriberWidth = report.subscriber === null ? 0 : textWidth(report.subscriber);
    const id = templateId(isShort, fields, subscriberWidth);
    const size = this.announcedTemplates.get(id) ?? this.announceTemplate(isShort, fields, subscriberWidth);
    if (!dialect.fitsClock(start, end)) writer.flush();

    for (let direction = 0; direction < 2; direction++) {
      const isUp = direction === 0;
      const packets = isUp ? report.packetsUp : report.packetsDown;
      if (packets === 0) continue;
      let at = writer.addFlow(id, size + fields.bytes.length + subscriberWidth);
      at = writeAddress(view, at, isUp ? report.client : report.server, isShort);
      at = writeAddress(view, at, isUp ? report.server : report.client, isShort);
      view.setUint16(at, isUp ? report.clientPort : report.serverPort);
      view.setUint16(at + 2, isUp ? report.serverPort : report.clientPort);
      view.setUint8(at + 4, report.protocol);
      view.setUint8(at + 5, (markOf(report, label) ?? 0) << 2);
      view.setUint16(at + 6, isUp === report.clientIsHome ? Interface.home : Interface.network);
      view.setUint16(at + 8, isUp === report.clientIsHome ? Interface.network : Interface.home);
      view.setUint8(at + 10, report.endReason === null ? ACTIVE_TIMEOUT : END_REASONS[report.endReason]);
      writeUint64(view, at + 11, isUp ? report.bytesUp : report.bytesDown);
      writeUint64(view, at + 19, packets);
      at = dialect.writeTimes(view, at + FIXED_BYTES, start, end);
      if (report.subscriber !== null) bytes.write(report.subscriber, at, subscriberWidth - 1);
      bytes.set(fields.bytes, at + subscriberWidth);
    }
  }

  private announceLabel(label: ExportLabel): LabelFields {
    const { dialect, writer } = this;
    if (this.announcedLabels.size === 0) {
      const header = [NAME_TEMPLATE, ...dialect.optionsHeader(NAME_FIELDS.length)];
      writer.add(dialect.optionsTemplateSet, templateRecord(header, [dialect.scope, ...NAME_FIELDS]));
    }
    const scope = Buffer.alloc(4);
    scope.writeUInt32BE(this.domain);
    const texts = [label.name, this.descriptionOf(label.name)].map((text) => paddedText(text, NAME_BYTES));
    writer.add(NAME_TEMPLATE, Buffer.concat([scope, applicationIdBytes(label.id), ...texts]));

    const nameWidth = textWidth(label.name);
    const bytes = Buffer.concat([
      paddedText(label.name, nameWidth),
      paddedText(label.class, CLASS_BYTES),
      paddedText(label.service, SERVICE_BYTES),
      dialect.applicationId(label.id),
    ]);
    const fields = { bytes, nameWidth };
    this.announcedLabels.set(label.name, fields);
    return fields;
  }

  private announceTemplate(isShort: boolean, label: LabelFields, subscriberWidth: number): number {
    const { dialect } = this;
    const flowFields: Field[] = [
      isShort ? [Element.sourceIpv4, 4] : [Element.sourceIpv6, 16],
      isShort ? [Element.destinationIpv4, 4] : [Element.destinationIpv6, 16],
      ...FIXED_FIELDS,
      ...dialect.timeFields,
    ];
    const fields: Field[] = [
      ...flowFields,
      ...(subscriberWidth > 0 ? [[Element.userName, subscriberWidth] as const] : []),
      [Element.applicationName, label.nameWidth],
      [Element.category, CLASS_BYTES],
      [Element.subcategory, SERVICE_BYTES],
      dialect.applicationIdField,
    ];
    const id = templateId(isShort, label, subscriberWidth);
    this.writer.add(dialect.templateSet, templateRecord([id, fields.length], fields));
    this.announcedTemplates.set(id, bytesOf(flowFields));
    return bytesOf(flowFields);
  }
}

/** An id always means the same layout, so a collector is never misled by what an earlier run told it. */
function templateId(isShort: boolean, { nameWidth }: LabelFields, subscriberWidth: number): number {
  const layout = ((subscriberWidth / TEXT_STEP) << 3) | (nameWidth / TEXT_STEP);
  return NAME_TEMPLATE + 2 * layout + (isShort ? 0 : 1);
}

function writeAddress(view: DataView, start: number, address: Address, isShort: boolean): number {
  let at = start;
  for (let word = isShort ? 3 : 0; word < 4; word++, at += 4) view.setInt32(at, address[word]);
  return at;
}
