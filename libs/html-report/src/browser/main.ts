import type { Card, Figure, Page } from '../page.ts';
import { drawConfusion } from './confusion.ts';
import { element } from './dom.ts';
import { format } from './format.ts';
import { drawBars, drawTimeline, drawTree } from './plots.ts';
import { drawShares } from './shares.ts';
import { drawTable } from './table.ts';

function drawFigure(figure: Figure, title: string): HTMLElement {
  switch (figure.kind) {
    case 'table':
      return drawTable(figure);
    case 'bars':
      return drawBars(figure, title);
    case 'timeline':
      return drawTimeline(figure, title);
    case 'tree':
      return drawTree(figure, title);
    case 'confusion':
      return drawConfusion(figure);
    case 'shares':
      return drawShares(figure);
  }
}

function drawCard({ title, note, isHalf, figures }: Card): HTMLElement {
  const drawn = figures.map((figure) => drawFigure(figure, title));
  return element('section', isHalf ? 'half' : '', element('h2', '', title), element('p', 'faint', note), ...drawn);
}

const page = JSON.parse(document.getElementById('page')?.textContent ?? '') as Page;
const headlines = page.headlines.map(({ name, value, unit }) =>
  element('div', '', element('dt', 'faint', name), element('dd', '', format(value, unit))),
);
document.title = `${page.title}: ${page.source}`;
document.body.append(
  element(
    'header',
    '',
    element('h1', '', element('span', 'brand', 'flowsieve'), ' ', page.title),
    element('p', 'faint', page.source),
    ...(page.warnings ?? []).map((warning) => element('p', 'warning', warning)),
  ),
  element('main', '', element('dl', '', ...headlines), ...page.cards.map(drawCard)),
  element('footer', 'faint', page.footnote ?? ''),
);
