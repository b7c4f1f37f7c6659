import { INCOMPLETE, type NameSearch, NO_NAME, readName } from './name-search.ts';
import { Prefixes } from './prefix.ts';

// RFC 9110, section 9, with WebDAV's and UPnP's most used methods.
const METHODS = 'GET POST HEAD PUT DELETE OPTIONS CONNECT PATCH TRACE PROPFIND SUBSCRIBE UNSUBSCRIBE NOTIFY'
  .split(' ')
  .map((method) => `${method} `);
const REQUEST_STARTS = new Prefixes([[true, METHODS]]);
const LINE_FEED = 0x0a;
const HOST = 'host:';
const LOWER_CASE_BIT = 0x20;

export function startsHttpRequest(bytes: Buffer, start: number, end: number): boolean {
  return REQUEST_STARTS.find(bytes, start, end) ?? false;
}

/** Searches the head of an HTTP/1 request for its Host header. */
export function findHttpHost(bytes: Buffer, start: number, end: number): NameSearch {
  let line = start;
  for (let at = start; at < end; at++) {
    if (bytes[at] !== LINE_FEED) continue;
    if (at - line <= 1) return NO_NAME;
    if (isHostLine(bytes, line)) return readName(bytes, line + HOST.length, at);
    line = at + 1;
  }
  return INCOMPLETE;
}

function isHostLine(bytes: Buffer, line: number): boolean {
  for (let index = 0; index < HOST.length; index++) {
    if ((bytes[line + index] | LOWER_CASE_BIT) !== HOST.charCodeAt(index)) return false;
  }
  return true;
}
