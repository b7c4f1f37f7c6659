import { byteSize } from '@flowsieve/export';
import { type Verdict, VerdictServiceService } from '@flowsieve/proto/verdicts';
import { type ApiOptions, withApi } from '../api-client.ts';
import { stopSignal, withCleanStop } from '../stop.ts';
import { note, print } from '../terminal.ts';

export interface WatchOptions extends ApiOptions {
  format: 'table' | 'ndjson';
  subscriber?: string[];
  service?: string[];
}

/** Widths are fixed, since rows are printed as they come. */
const COLUMNS: [head: string, width: number, cell: (verdict: Verdict) => string][] = [
  ['time (UTC)', 10, ({ end }) => end?.toISOString().slice(11, 19) ?? ''],
  ['subscriber', 20, ({ subscriber }) => subscriber],
  ['kind', 8, ({ kind }) => kind],
  ['protocol', 8, ({ protocol }) => protocol],
  ['service', 16, ({ service }) => service || 'unknown'],
  ['application', 18, ({ application }) => application],
  ['basis', 13, ({ basis }) => basis],
  ['confidence', 10, ({ confidence }) => confidence?.toFixed(2) ?? ''],
  ['up', 8, ({ kind, bytesUp }) => (kind === 'early' ? '' : byteSize(bytesUp))],
  ['down', 8, ({ kind, bytesDown }) => (kind === 'early' ? '' : byteSize(bytesDown))],
];

export function watch(options: WatchOptions): Promise<void> {
  const filter = { subscribers: options.subscriber ?? [], services: options.service ?? [] };
  const isTable = options.format === 'table';
  const follow = (): Promise<void> =>
    withApi(options, async (api) => {
      let isFirst = true;
      const responses = api.calls(VerdictServiceService).watchVerdicts(filter, { signal: stopSignal });
      for await (const { verdicts, lost } of responses) {
        if (isFirst) note('watching; Ctrl-C stops');
        if (isFirst && isTable) await print(line(COLUMNS.map(([head]) => head)));
        isFirst = false;
        if (lost > 0) note(`${lost} verdicts were left out, because the output is too slow`);
        await print(verdicts.map(isTable ? tableRow : jsonRow).join(''));
      }
    }).catch((error: unknown) => {
      if (!stopSignal.aborted) throw error;
    });
  return withCleanStop(follow, true);
}

function tableRow(verdict: Verdict): string {
  return line(COLUMNS.map(([, , cell]) => cell(verdict)));
}

function line(cells: string[]): string {
  const padded = cells.map((cell, column) => cell.replace(/\p{C}/gu, '?').padEnd(COLUMNS[column][1]));
  return `${padded.join('  ').trimEnd()}\n`;
}

/** Fields are named as in `classify`, and what is unknown is null. */
function jsonRow({ bytesUp, bytesDown, confidence, dscp, ...rest }: Verdict): string {
  const row = { ...rest, confidence, dscp, bytes_up: bytesUp, bytes_down: bytesDown };
  return `${JSON.stringify(row, (_, value: unknown) => (value === '' ? null : (value ?? null)))}\n`;
}
