import { fileURLToPath } from 'node:url';
import { describe, expect, it } from 'vitest';
import { applicationPath } from '../catalog.ts';
import { parseCatalog, readCatalog } from './read-catalog.ts';

const CLEAN = `version: 1
services:
  chat:
    class: entertainment
    dscp: AF41
    needs: { delayMs: 500, jitterMs: 200, lossPercent: 2 }
applications:
  chat/talk:
    name: Talk
    domains: [talk.example]
    endpoints:
      - { addresses: [192.0.2.0/24], transport: udp, ports: [3478-3481] }
`;

it.each([
  ['a byte order mark and CRLF', `\ufeff${CLEAN.replaceAll('\n', '\r\n')}`],
  [
    'other letter case',
    CLEAN.replace('chat/talk', 'Chat/Talk').replace('talk.example', 'TALK.Example.').replace('udp', 'UDP'),
  ],
  ['CR alone', CLEAN.replaceAll('\n', '\r')],
  ['numbers in quotes', CLEAN.replace('500', '"500"').replace('version: 1', "version: '1'")],
  ['a number for the DSCP', CLEAN.replace('AF41', '34')],
  ['one item without brackets', CLEAN.replace('[talk.example]', 'talk.example')],
  ['a rule listed twice', CLEAN.replace('[talk.example]', '[talk.example, Talk.example]')],
  ['empty lines and a title', `# Our catalog\n\n${CLEAN.replaceAll('\n', '\n\n')}`],
])('reads the same catalog with %s', (_, text) => {
  expect(parseCatalog(text)).toEqual(parseCatalog(CLEAN));
});

it.each([
  [CLEAN.replace('version: 1', 'version: 2'), /^line 1: version: this release reads catalog format 1/],
  [CLEAN.replace('AF41', 'CS7'), /^line 5: .*"CS7" is not a DSCP/],
  [CLEAN.replace('domains', 'domain'), /^line 10: .*"domain"/],
  [CLEAN.replace('talk.example', 'https://talk.example/'), /^line 10: .*is not a domain/],
  [CLEAN.replace('/24', '/40'), /^line 12: .*is not an address/],
  [CLEAN.replace('3478-3481', '9-1'), /^line 12: .*is not a port/],
  [CLEAN.replace('3478-3481', ''), /^line 12: .*list at least one/],
  [CLEAN.replaceAll('chat', 'unknown'), /^line 4: .*"unknown" is reserved/],
  [CLEAN.replaceAll('chat', 'Private'), /^line 4: .*"private" is reserved/],
  [CLEAN.replace('Talk', '"Talk\\e[2J"'), /^line 9: .*no control characters/],
  [CLEAN.replace('chat/talk', 'chta/talk'), /no service "chta"/],
  [`${CLEAN}  chat/copy: { name: Copy, domains: [talk.example] }`, /^line 13: .*already under chat\/talk/],
  [`${CLEAN}  chat/calls: { name: Calls, mediaOf: [chat/none] }`, /^line 13: .*no application "chat\/none"/],
  [`${CLEAN}  chat/talk: { name: Again }`, /^line 13: .*must be unique/],
  [CLEAN.replace('talk.example', '*.talk.example'), /put quotes around/],
  [CLEAN.replace('    name', '\tname'), /^line 9: /],
  [Buffer.from(CLEAN, 'utf16le').toString(), /save the catalog as UTF-8/],
])('names the line and the cause %#', (text, message) => {
  expect(() => parseCatalog(text)).toThrow(message);
});

describe('the built-in catalog', async () => {
  const { services, applications } = await readCatalog(fileURLToPath(new URL('../../catalog.yaml', import.meta.url)));

  it("has the paper's 24 services and its six applications", () => {
    expect(services.filter((service) => service.class !== 'general')).toHaveLength(24);
    expect(applications.filter(({ domains }) => domains.length > 0).map(applicationPath)).toEqual(
      expect.arrayContaining([
        'chat/aim',
        'chat/messenger',
        'email/gmail',
        'chat/hangouts',
        'chat/icq',
        'video-streaming/youtube',
      ]),
    );
  });

  it('has rules for over 150 applications, and for every service', () => {
    const ruled = applications.filter(({ domains, endpoints }) => domains.length + endpoints.length > 0);
    expect(ruled.length).toBeGreaterThan(150);
    expect(new Set(ruled.map(({ service }) => service)).size).toBe(services.length);
  });

  it("keeps every service out of older access points' background queue", () => {
    expect(services.filter(({ dscp }) => [1, 2].includes(dscp >> 3))).toEqual([]);
  });
});
