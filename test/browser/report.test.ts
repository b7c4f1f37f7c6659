import { cpSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Discovery } from '@flowsieve/discovery';
import { Conversation, pcap, spaced } from '@flowsieve/packets/testing';
import type { Evaluation } from '@flowsieve/training';
import { type BrowserContextOptions, chromium, type Page } from 'playwright-core';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { classify, output, SAMPLE, scratchFolder } from '../cli.ts';
import { corpus } from '../corpus/corpus.ts';

const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? '/usr/bin/chromium' });
afterAll(() => browser.close());

/** Runs a command with `--report`, and opens the page offline. An error, a dialog or a request fails the test. */
async function report(args: string[], options: BrowserContextOptions = {}): Promise<Page> {
  const file = join(scratchFolder(), 'report.html');
  output([...args, '--report', file]);
  const page = await browser.newPage({ offline: true, viewport: { width: 1400, height: 900 }, ...options });
  const troubles: string[] = [];
  page.on('console', (message) => troubles.push(message.text()));
  page.on('pageerror', (error) => troubles.push(error.message));
  page.on('dialog', (dialog) => troubles.push(dialog.message()));
  page.on('request', (request) => request.isNavigationRequest() || troubles.push(request.url()));
  onTestFinished(async () => {
    await page.close();
    expect(troubles).toEqual([]);
  });
  await page.goto(pathToFileURL(file).href);
  await expect.poll(() => page.locator('.chart:not(:has(svg))').count()).toBe(0);
  return page;
}

const card = (page: Page, title: string | RegExp) =>
  page.locator('section', { has: page.getByRole('heading', { name: title, exact: true }) });
const column = (page: Page, title: string | RegExp, index: number) =>
  card(page, title).locator(`tbody td:nth-child(${index})`).allInnerTexts();
const headline = (page: Page, name: string) => page.locator(`dt:text-is("${name}") + dd`).innerText();

test("shows the sample's traffic, as the rows give it", async () => {
  const page = await report(['classify', SAMPLE]);
  const rows = classify([SAMPLE]);
  expect(await headline(page, 'Flows')).toBe(String(rows.length));
  expect(await card(page, 'Traffic over time').locator('svg text').allTextContents()).toContain('video-streaming');
  expect(
    await card(page, /^Classes/)
      .locator('svg text')
      .allTextContents(),
  ).toEqual(expect.arrayContaining(['entertainment', 'video-streaming', 'netflix']));
  expect((await column(page, 'Devices', 1))[0]).toBe('192.168.1.10');
  const byRule = /([\d.]+% by rule)/.exec(output(['classify', SAMPLE]))?.[1];
  expect(await card(page, 'How traffic was labelled').innerText()).toContain(byRule);
  expect((await column(page, /^Quality/, 2))[0]).toMatch(/ms\s*≤ 400 ms/);
});

test('searches, sorts and pages the flows, and follows a click to them', async () => {
  const page = await report(['classify', SAMPLE]);
  await card(page, 'Flows').getByRole('button', { name: 'Show more' }).click();
  expect(await column(page, 'Flows', 1)).toHaveLength(classify([SAMPLE]).length);

  await page.getByRole('searchbox').fill('NETFLIX tcp');
  expect(await column(page, 'Flows', 3)).toEqual(['453 kB', '35 kB']);
  const bytes = card(page, 'Flows').getByRole('button', { name: 'Bytes' });
  await bytes.click();
  await bytes.click();
  expect(await column(page, 'Flows', 3)).toEqual(['35 kB', '453 kB']);

  // Not the flows of 2001:db8:1::10, whose address starts the same.
  await page.getByRole('searchbox').fill('"2001:db8:1::1"');
  expect(await column(page, 'Flows', 1)).not.toContain('web');
  await card(page, 'Applications').getByRole('button', { name: 'spotify' }).click();
  expect(await column(page, 'Flows', 2)).toEqual(['spotify', 'spotify']);
});

test('keeps text from the network and from file names as text', async () => {
  const markup = '</script><img/src=x/onerror=alert(1)><!--';
  const talk = new Conversation('192.168.1.2', 50_000, '203.0.113.9', 80);
  const request = `GET / HTTP/1.1\r\nHost: ${markup}\r\n\r\n`;
  const capture = join(scratchFolder(), '<b>.pcap');
  writeFileSync(capture, pcap(spaced([...talk.handshake(), talk.up(request)])));
  const page = await report(['classify', capture]);
  expect(await card(page, 'Flows').locator('tbody td:nth-child(4)').textContent()).toBe(markup);
  expect(await page.locator('header').innerText()).toContain('<b>.pcap');
  expect(await page.locator('img, header b').count()).toBe(0);
});

test('fits a narrow window, and follows a change of theme', async () => {
  const page = await report(['classify', corpus('full/teams.pcap')], { viewport: { width: 360, height: 700 } });
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
  const heading = () =>
    card(page, /^Classes/)
      .locator('text', { hasText: 'entertainment' })
      .getAttribute('fill');
  const light = await heading();
  await page.emulateMedia({ colorScheme: 'dark' });
  await expect.poll(heading).not.toBe(light);
});

test('says what its figures leave out', async () => {
  const empty = join(scratchFolder({ 'empty.pcap': Buffer.concat([pcap([]), Buffer.alloc(3)]) }), 'empty.pcap');
  const page = await report(['classify', empty]);
  expect(await page.locator('.warning').allInnerTexts()).toEqual(['No IP flows.', expect.stringContaining('cut off')]);
});

test('stays under 5 MB with long names in many flows, and still counts them all', async () => {
  const flows = 40_000;
  const frames = Array.from({ length: flows }, (_, index) => {
    const talk = new Conversation(`10.0.${index >> 8}.${index & 255}`, 50_000, '203.0.113.9', 80);
    return talk.up(`GET / HTTP/1.1\r\nHost: ${'<'.repeat(200)}${index}.example\r\n\r\n`);
  });
  const page = await report(['classify', join(scratchFolder({ 'many.pcap': pcap(spaced(frames)) }), 'many.pcap')]);
  expect(statSync(new URL(page.url())).size).toBeLessThan(5_000_000);
  expect(await headline(page, 'Flows')).toBe('40,000');
  expect(await card(page, 'Flows').innerText()).toMatch(/largest [\d,]+ of 40,000/);
});

test("shows an evaluation's confusion matrix, as the JSON gives it", async () => {
  const args = ['evaluate', corpus('elsewhere'), '--hide-names'];
  const { confusion } = (JSON.parse(output([...args, '--format=json'])) as Evaluation).service;
  const matrix = card(await report(args), 'Service confusion matrix');
  const [, ...answers] = await matrix.locator('thead th').allInnerTexts();
  for (const [truth, counts] of Object.entries(confusion)) {
    const cells = await matrix.locator(`tbody tr:has(th:text-is("${truth}")) td`).allInnerTexts();
    expect(Object.fromEntries(cells.flatMap((text, at) => (text ? [[answers[at], Number(text)]] : [])))).toEqual(
      counts,
    );
  }
});

test('lists the groups that discover prints', async () => {
  const args = ['discover', corpus('full/wechat.pcap'), corpus('full/alexa-app.pcapng'), '--model-only'];
  const { groups } = JSON.parse(output([...args, '--format=json'])) as Discovery;
  const page = await report(args);
  expect(await column(page, 'Groups', 1)).toEqual(groups.map(({ id }) => id));
  expect(await card(page, groups[0].id).locator('svg text').allTextContents()).toContain('from the server');
});

test("plots the paper's figures", async () => {
  const [folder, applications] = [scratchFolder(), ['chat/aim', 'chat/icq', 'video-streaming/youtube']];
  for (const name of applications) cpSync(corpus(`paper/${name}`), join(folder, name), { recursive: true });
  const page = await report(['reproduce', folder, '--epochs=1', '--filters=1', '--stride=8']);
  expect(
    await card(page, /^Table I:/)
      .locator('svg text')
      .allTextContents(),
  ).toEqual(expect.arrayContaining(['aim', 'icq', 'youtube']));
  expect(
    await card(page, /^Figure [456]/)
      .locator('svg')
      .count(),
  ).toBe(4);
});
