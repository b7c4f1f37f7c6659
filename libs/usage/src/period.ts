import type { Queryable } from '@flowsieve/database';
import { FlowsieveError } from '@flowsieve/errors';
import type { Period } from '@flowsieve/proto/usage';
import type { Grain } from './ledgers.ts';
import { startOf } from './sql.ts';

const LOCAL_TIME = /^(\d{4}-\d\d)(-\d\d(T\d\d:\d\d)?)?$/;
/** Stand in for no bound. */
const FIRST_TIME = '1999-01-01T00:00';
const LAST_TIME = '3000-01-01T00:00';
const HOUR_SECONDS = 3600;

/** Seconds since the Unix epoch. The end is left out. */
export type Span = readonly [from: number, before: number];

/** The zone whose hours, days and months are stored. */
export interface Calendar {
  timeZone: string;
  hourOffsetSeconds: number;
}

export interface ResolvedPeriod {
  stated: Period;
  /** The period, and the whole days and whole months inside it. The last two may be empty. */
  whole: Record<Grain, Span>;
}

export function isTimeZone(name: string): boolean {
  try {
    Intl.DateTimeFormat('en', { timeZone: name });
  } catch {
    return false;
  }
  // PostgreSQL would read "+02:00" too, with the opposite sign.
  return /^[A-Za-z]/.test(name);
}

export function checkTimeZone(name: string): void {
  if (isTimeZone(name)) return;
  throw new FlowsieveError('bad-usage', `unknown time zone "${name.slice(0, 64)}"; expected one like Europe/Berlin`);
}

export async function calendarOf(database: Queryable, timeZone: string): Promise<Calendar> {
  const [{ start }] = await database
    .query<{ start: number }>(`select extract(epoch from ${startOf('day', 'now()', '$1::text')})::bigint as start`, [
      timeZone,
    ])
    .catch((error: unknown) => {
      throw asUnknownZone(error, timeZone);
    });
  return { timeZone, hourOffsetSeconds: start % HOUR_SECONDS };
}

/** Another zone's hours, days and months can be summed only if no stored hour lies across their ends. */
export async function checkSameHours(database: Queryable, calendar: Calendar, timeZone: string): Promise<void> {
  if (timeZone === calendar.timeZone) return;
  if ((await calendarOf(database, timeZone)).hourOffsetSeconds === calendar.hourOffsetSeconds) return;
  const cause = `usage is kept by the hours of ${calendar.timeZone}, and those of ${timeZone} begin at another minute`;
  throw new FlowsieveError('bad-usage', cause);
}

/** The database does all zone arithmetic, so that one set of zone rules decides both the rollups and the periods. */
export async function resolvePeriod(database: Queryable, calendar: Calendar, asked?: Period): Promise<ResolvedPeriod> {
  const stated = {
    from: localTime(asked?.from),
    before: localTime(asked?.before),
    timeZone: asked?.timeZone ? asked.timeZone : calendar.timeZone,
  };
  checkTimeZone(stated.timeZone);
  const span = (from: string, before: string): string =>
    `json_build_array(extract(epoch from ${from}), extract(epoch from ${before}))`;
  const inside = (grain: Grain): string =>
    `${span(startOf(grain, `(a - interval '1 second')`, '$4::text', 1), startOf(grain, 'b', '$4::text'))} as ${grain}`;
  const [whole] = await database
    .query<ResolvedPeriod['whole']>(
      `select ${span('a', 'b')} as hour, ${inside('day')}, ${inside('month')}
     from (select $1::text::timestamp at time zone $3::text, $2::text::timestamp at time zone $3::text) as bounds (a, b)`,
      [stated.from || FIRST_TIME, stated.before || LAST_TIME, stated.timeZone, calendar.timeZone],
    )
    .catch((error: unknown) => {
      throw asUnknownZone(error, stated.timeZone);
    });
  if (whole.hour[0] >= whole.hour[1]) throw new FlowsieveError('bad-usage', 'the period ends before it begins');
  [stated.from, stated.before].forEach((time, index) => {
    if (time === '' || (whole.hour[index] - calendar.hourOffsetSeconds) % HOUR_SECONDS === 0) return;
    const cause = `usage is kept by the hours of ${calendar.timeZone}, and ${time} in ${stated.timeZone} is inside one`;
    throw new FlowsieveError('bad-usage', cause);
  });
  return { stated, whole };
}

function localTime(text: string = ''): string {
  if (text === '') return '';
  const full = text + '0000-00-01T00:00'.slice(text.length);
  // Date rolls February 30 over into March, which the round trip shows.
  if (LOCAL_TIME.test(text) && full >= FIRST_TIME && full < LAST_TIME) {
    if ((new Date(`${full}Z`).toJSON() as string | null)?.startsWith(full)) return full;
  }
  const expected = 'expected a time like 2027-01, 2027-01-15 or 2027-01-15T06:00';
  throw new FlowsieveError('bad-usage', `${expected}, not "${text.slice(0, 64)}"`);
}

/** SQLSTATE `invalid_parameter_value`: the server's list of zones is older than Node's. */
function asUnknownZone(error: unknown, timeZone: string): unknown {
  if ((error as { code?: string }).code !== '22023') return error;
  return new FlowsieveError('bad-usage', `the database does not know the time zone ${timeZone}`, error);
}
