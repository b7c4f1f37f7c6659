import { createHash } from 'node:crypto';
import type { Page } from './page.ts';

/** Small enough to mail. */
const MAX_PAGE_BYTES = 4_900_000;

/** The bundle of browser/main.ts, and its style sheet. */
export interface PageAssets {
  script: string;
  style: string;
}

/** One file that loads nothing else. The main table loses its last rows if it must, to stay within the limit. */
export function renderPage(page: Page, assets: PageAssets): string {
  const whole = htmlOf(page, assets);
  let excess = Buffer.byteLength(whole) - MAX_PAGE_BYTES;
  if (excess <= 0) return whole;
  const cards = page.cards.map((card) => ({
    ...card,
    figures: card.figures.map((figure) => {
      if (figure.kind !== 'table' || !figure.main) return figure;
      const rows = [...figure.rows];
      while (excess > 0 && rows.length > 0) excess -= Buffer.byteLength(inertJson(rows.pop()));
      return { ...figure, rows };
    }),
  }));
  return htmlOf({ ...page, cards }, assets);
}

/** Without a `<`, no text can end the element that holds it. */
function inertJson(value: unknown): string {
  return JSON.stringify(value).replaceAll('<', '\\u003c');
}

function htmlOf(page: Page, { script, style }: PageAssets): string {
  const hash = createHash('sha256').update(script).digest('base64');
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-${hash}'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>flowsieve</title>
<style>${style}</style>
<body>
<noscript>This report needs JavaScript. It makes no network requests.</noscript>
<script type="application/json" id="page">${inertJson(page)}</script>
<script>${script}</script>
</html>
`;
}
