import { applicationIdBytes, APPLICATION_ID_BYTES, Element, type Field, VARIABLE_LENGTH } from './templates.ts';

/** Of one datagram. Data records are flows and rows of the name table. */
export interface RecordCounts {
  templates: number;
  data: number;
  flows: number;
}

/** All that differs between IPFIX and NetFlow v9. Times are milliseconds since the Unix epoch. */
export interface Dialect {
  headerBytes: number;
  templateSet: number;
  optionsTemplateSet: number;
  /** The field of the name table that holds the observation domain. */
  scope: Field;
  /** The words after an options template's id, for one scope field and this many others. */
  optionsHeader(fields: number): number[];
  applicationIdField: Field;
  applicationId(id: number): Buffer;
  timeFields: readonly Field[];
  /** Whether these times can stand in the same datagram as the earlier ones. */
  fitsClock(start: number, end: number): boolean;
  /** Returns where the fields end. */
  writeTimes(view: DataView, at: number, start: number, end: number): number;
  writeHeader(view: DataView, bytes: number, records: RecordCounts): void;
}

export function writeUint64(view: DataView, at: number, value: number): void {
  view.setUint32(at, value / 2 ** 32);
  view.setUint32(at + 4, value);
}

/** RFC 7011. */
export function ipfix(domain: number, isNfdump: boolean): Dialect {
  let sequence = 0;
  return {
    headerBytes: 16,
    templateSet: 2,
    optionsTemplateSet: 3,
    scope: [Element.observationDomain, 4],
    optionsHeader: (fields) => [1 + fields, 1],
    applicationIdField: [Element.applicationId, isNfdump ? VARIABLE_LENGTH : APPLICATION_ID_BYTES],
    applicationId: (id) => Buffer.from([...(isNfdump ? [APPLICATION_ID_BYTES] : []), ...applicationIdBytes(id)]),
    timeFields: [
      [Element.startMilliseconds, 8],
      [Element.endMilliseconds, 8],
    ],
    fitsClock: () => true,
    writeTimes(view, at, start, end) {
      writeUint64(view, at, start);
      writeUint64(view, at + 8, end);
      return at + 16;
    },
    writeHeader(view, bytes, { data, flows }) {
      view.setUint16(0, 10);
      view.setUint16(2, bytes);
      view.setUint32(4, Date.now() / 1000);
      view.setUint32(8, sequence);
      view.setUint32(12, domain);
      sequence += isNfdump ? flows : data;
    },
  };
}

const DAY_MILLISECONDS = 86_400_000;
/** Short of 2^31 milliseconds, for collectors that compute with signed numbers. */
const MAX_UPTIME = 24 * DAY_MILLISECONDS;
const SYSTEM_SCOPE = 1;

/**
 * RFC 3954. Its times are 32 bits of the exporter's uptime, so the clock in the header follows the flows and not the
 * wall. For a flow that is out of its reach, the exporter appears to restart.
 */
export function netflow(domain: number): Dialect {
  let sequence = 0;
  let boot = 0;
  let now = 0;
  const wholeSeconds = (time: number): number => Math.ceil(time / 1000) * 1000;
  const fitsClock = (start: number, end: number): boolean => start >= boot && end - boot <= MAX_UPTIME;
  return {
    headerBytes: 20,
    templateSet: 0,
    optionsTemplateSet: 1,
    scope: [SYSTEM_SCOPE, 4],
    optionsHeader: (fields) => [4, 4 * fields],
    applicationIdField: [Element.applicationId, APPLICATION_ID_BYTES],
    applicationId: applicationIdBytes,
    timeFields: [
      [Element.startUptime, 4],
      [Element.endUptime, 4],
    ],
    fitsClock,
    writeTimes(view, at, start, end) {
      if (!fitsClock(start, end)) {
        now = boot = wholeSeconds(Math.max(0, start - DAY_MILLISECONDS, end - MAX_UPTIME));
      }
      now = Math.max(now, wholeSeconds(end));
      view.setUint32(at, Math.max(0, start - boot));
      view.setUint32(at + 4, end - boot);
      return at + 8;
    },
    writeHeader(view, _bytes, { templates, data }) {
      view.setUint16(0, 9);
      view.setUint16(2, templates + data);
      view.setUint32(4, now - boot);
      view.setUint32(8, now / 1000);
      view.setUint32(12, sequence++);
      view.setUint32(16, domain);
    },
  };
}
