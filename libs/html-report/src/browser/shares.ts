import type { Part, Shares } from '../page.ts';
import { element, painted } from './dom.ts';
import { format } from './format.ts';

function describe(parts: readonly Part[]): (part: Part) => string {
  const total = parts.reduce((sum, { value }) => sum + value, 0);
  return ({ name, value }) => `${format(value / total, 'share')} ${name}`;
}

export function partsBar(parts: readonly Part[]): HTMLElement {
  const shown = parts.filter(({ value }) => value > 0);
  const total = shown.reduce((sum, { value }) => sum + value, 0);
  const bar = element('div', 'bar');
  for (const { value, tone } of shown) bar.appendChild(painted('', tone)).style.width = `${(100 * value) / total}%`;
  bar.role = 'img';
  bar.title = shown.map(describe(shown)).join('\n') || 'nothing';
  return bar;
}

export function drawShares({ name, parts }: Shares): HTMLElement {
  const text = describe(parts);
  const legend = parts.map((part) => element('span', '', painted('dot', part.tone), text(part)));
  return element('div', 'shares', element('div', 'legend', element('b', '', name), ...legend), partsBar(parts));
}
