import { MICROSECONDS_PER_SECOND } from '@flowsieve/packets';

const SECONDS_PER_DAY = 86_400;
const TWO_DIGITS = Array.from({ length: 60 }, (_, value) => String(value).padStart(2, '0'));
const THREE_DIGITS = Array.from({ length: 1000 }, (_, value) => String(value).padStart(3, '0'));

let cachedDay = NaN;
let cachedDate = '';

/** ISO 8601 in UTC, with microseconds. `Date` has only milliseconds, and costs more than the rest of a row. */
export function formatTime(microseconds: number): string {
  const seconds = Math.floor(microseconds / MICROSECONDS_PER_SECOND);
  const day = Math.floor(seconds / SECONDS_PER_DAY);
  if (day !== cachedDay) {
    cachedDay = day;
    cachedDate = new Date(day * SECONDS_PER_DAY * 1000).toISOString().slice(0, 'YYYY-MM-DDT'.length);
  }
  const second = (seconds - day * SECONDS_PER_DAY) | 0;
  const fraction = (microseconds - seconds * MICROSECONDS_PER_SECOND) | 0;
  const clock = `${TWO_DIGITS[(second / 3600) | 0]}:${TWO_DIGITS[((second / 60) | 0) % 60]}:${TWO_DIGITS[second % 60]}`;
  return `${cachedDate}${clock}.${THREE_DIGITS[(fraction / 1000) | 0]}${THREE_DIGITS[fraction % 1000]}Z`;
}
