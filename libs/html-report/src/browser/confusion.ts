import type { Confusion } from '../page.ts';
import { element } from './dom.ts';
import { format } from './format.ts';

/** A table, so that it scrolls, copies and reads aloud as one. */
export function drawConfusion({ truths, answers, counts }: Confusion): HTMLElement {
  const rows = truths.map((truth, index) => {
    const own = counts.filter(([row]) => row === index);
    const total = own.reduce((sum, [, , flows]) => sum + flows, 0);
    const cells = answers.map(() => element('td', ''));
    for (const [, column, flows] of own) {
      const answer = answers[column];
      const tone = answer === truth ? 'good' : column === answers.length - 1 ? 'unknown' : 'poor';
      const cell = cells[column];
      cell.textContent = format(flows);
      cell.title = `${truth} as ${answer}: ${format(flows / total, 'share')}`;
      cell.style.background = `color-mix(in srgb, var(--tone-${tone}) ${12 + (63 * flows) / total}%, transparent)`;
    }
    return element('tr', '', element('th', '', truth), ...cells);
  });
  const heads = ['', ...answers].map((answer) => element('th', '', element('span', '', answer)));
  const head = element('thead', '', element('tr', '', ...heads));
  return element('div', 'scroller', element('table', 'confusion', head, element('tbody', '', ...rows)));
}
