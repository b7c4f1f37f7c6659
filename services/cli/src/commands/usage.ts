import { FlowsieveError } from '@flowsieve/errors';
import { type Period, type UsageRow, UsageServiceService } from '@flowsieve/proto/usage';
import type { Calls } from '@flowsieve/rpc/client';
import { type ApiOptions, withApi } from '../api-client.ts';
import { note, print, printJson } from '../terminal.ts';
import { qualityColumns } from '../views/quality.ts';
import { type Column, formatRows, type RowFormat } from '../views/rows.ts';
import { caveats, LOSS_COLUMNS, statementCsv, statementJson, statementText } from '../views/statement.ts';
import { describePeriod, periodJson, usageColumns, usageFooter } from '../views/usage.ts';

interface FormatOptions extends ApiOptions {
  format: RowFormat;
}

interface QueryOptions extends FormatOptions {
  month?: string;
  from?: string;
  before?: string;
  timeZone?: string;
  subscriber?: string;
  service?: string[];
  limit?: number;
}

/** A large scope takes hours. */
const ERASE_MILLISECONDS = 24 * 3_600_000;

function call<Result>(
  options: ApiOptions,
  work: (calls: Calls<UsageServiceService>) => Promise<Result>,
): Promise<Result> {
  return withApi(options, (api) =>
    work(api.calls(UsageServiceService)).catch((error: unknown) => {
      // These requests hold nothing but the command line.
      const isWrongCall = error instanceof FlowsieveError && error.code === 'bad-input';
      throw isWrongCall ? new FlowsieveError('bad-usage', error.message, error) : error;
    }),
  );
}

function periodOf({ month, from = '', before = '', timeZone = '' }: QueryOptions): Period {
  if (month === undefined) return { from, before, timeZone };
  if (!/^\d{4}-(0[1-9]|1[0-2])$/.test(month))
    throw new FlowsieveError('bad-usage', `--month ${month}: expected a month like 2027-01`);
  const next = new Date(month);
  next.setUTCMonth(next.getUTCMonth() + 1);
  return { from: month, before: next.toISOString().slice(0, month.length), timeZone };
}

function selectionOf(options: QueryOptions): { period: Period; subscriber: string; services: string[]; limit: number } {
  const { subscriber, service = [], limit = 0 } = options;
  // An unset shell variable must not turn one subscriber's query into everybody's.
  if (subscriber === '') throw new FlowsieveError('bad-usage', '--subscriber is empty');
  return { period: periodOf(options), subscriber: subscriber ?? '', services: service, limit };
}

async function printRows<Row>(
  rows: Row[],
  columns: Column<Row>[],
  { format }: FormatOptions,
  ifNone: string,
): Promise<void> {
  if (rows.length === 0) note(ifNone);
  await print(formatRows(rows, columns, format));
}

export async function showUsage(options: QueryOptions & { by?: string[] }): Promise<void> {
  const { by: groupBy = ['service'], format } = options;
  const request = { ...selectionOf(options), groupBy };
  const rows: UsageRow[] = [];
  let period: Period | undefined;
  await call(options, async ({ queryUsage }) => {
    for await (const response of queryUsage(request)) {
      period = response.period;
      rows.push(...response.rows);
    }
  });
  await printRows(rows, usageColumns(groupBy, format), options, `no usage matches, ${describePeriod(period)}`);
  if (format === 'table' && rows.length > 0) await print(usageFooter(rows, period, rows.length === request.limit));
}

export function showTop(options: QueryOptions): Promise<void> {
  return showUsage({ ...options, by: ['application'] });
}

export async function showStatement(subscriber: string, options: QueryOptions): Promise<void> {
  const period = periodOf(options);
  const statement = await call(options, ({ getStatement }) => getStatement({ subscriber, period }));
  if (statement.services.length === 0)
    note(`no usage is stored for ${subscriber}, ${describePeriod(statement.period)}`);
  if (options.format === 'json')
    await printJson({ subscriber, period: periodJson(statement.period), ...statementJson(statement) });
  else if (options.format === 'table') await print(statementText(statement));
  else {
    await print(statementCsv(statement));
    for (const caveat of caveats(statement)) note(caveat);
  }
}

export async function showQuality(options: QueryOptions & { poor?: boolean }): Promise<void> {
  const request = { ...selectionOf(options), poorOnly: options.poor ?? false };
  const { rows, period } = await call(options, ({ queryQuality }) => queryQuality(request));
  const ifNone = `no ${options.poor ? 'poor' : 'judged'} quality matches, ${describePeriod(period)}`;
  await printRows(rows, qualityColumns(options.format), options, ifNone);
}

export async function showLoss(options: QueryOptions): Promise<void> {
  const request = selectionOf(options);
  const { losses, period } = await call(options, ({ queryLoss }) => queryLoss(request));
  await printRows(losses, LOSS_COLUMNS, options, `no probe lost anything, ${describePeriod(period)}`);
}

export async function optOut(subscriber: string, options: ApiOptions): Promise<void> {
  const { changed, hasUsage } = await call(options, ({ setOptOut }) => setOptOut({ subscriber, optedOut: true }));
  const stored = hasUsage
    ? 'earlier usage stays until `flowsieve usage erase`'
    : 'no usage is stored under this name, so check its spelling';
  note(`${subscriber} ${changed ? 'is now' : 'was already'} opted out; ${stored}`);
}

export async function optIn(subscriber: string, options: ApiOptions): Promise<void> {
  const { changed } = await call(options, ({ setOptOut }) => setOptOut({ subscriber, optedOut: false }));
  note(changed ? `${subscriber} is counted again from now on` : `${subscriber} was not opted out`);
}

export async function listOptOuts(options: FormatOptions): Promise<void> {
  const { optOuts } = await call(options, (calls) => calls.listOptOuts({ knownEtag: '' }));
  const columns: Column<(typeof optOuts)[number]>[] = [
    { name: 'subscriber', isText: true, value: ({ subscriber }) => subscriber },
    { name: 'state', isText: true, value: ({ until }) => (until ? 'counted-again' : 'opted-out') },
    { name: 'withheld_until', isText: true, value: ({ until }) => until?.toISOString() ?? null },
  ];
  await printRows(optOuts, columns, options, 'nobody has opted out or been erased');
}

export async function erase(subscriber: string, options: ApiOptions & { wholeScope?: boolean }): Promise<void> {
  const { wholeScope = false } = options;
  const { deletedRows } = await call(options, ({ eraseSubscriber }) =>
    eraseSubscriber({ subscriber, wholeScope }, { timeoutMilliseconds: ERASE_MILLISECONDS }),
  );
  if (deletedRows === 0) note(`nothing was stored under ${subscriber}; check its spelling`);
  else note(`erased ${subscriber} (${deletedRows} rows); new traffic is stored unless the subscriber is opted out`);
}
