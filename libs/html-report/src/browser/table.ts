import type { Cell, Table } from '../page.ts';
import { drawCell, valueOf } from './cells.ts';
import { button, element } from './dom.ts';
import { format } from './format.ts';
import { matcher, searchBox, searchFor } from './search.ts';

const FIRST_ROWS = { main: 20, other: 10 };
const MORE_ROWS = 100;
const collator = new Intl.Collator('en', { numeric: true });

/** A table that sorts by any column, and draws only the rows that were asked for. */
export function drawTable({ columns, rows, main }: Table): HTMLElement {
  const firstRows = main ? FIRST_ROWS.main : FIRST_ROWS.other;
  const sorted = [...rows];
  const body = element('tbody', '');
  const status = element('span', 'faint');
  status.role = 'status';
  let shown = firstRows;

  const more = button(
    'more',
    () => {
      update(shown + MORE_ROWS);
    },
    'Show more',
  );
  const update = (count: number): void => {
    const matching = main ? sorted.filter(matcher()) : sorted;
    shown = count;
    body.replaceChildren(...matching.slice(0, count).map(drawRow));
    more.hidden = matching.length <= count;
    if (main) status.textContent = statusOf(matching.length, rows.length, main);
    else if (rows.length === 0) status.textContent = 'Nothing to show.';
    else status.textContent = more.hidden ? '' : `${format(count)} of ${format(rows.length)}`;
  };

  const drawRow = (row: Cell[]): HTMLElement =>
    element(
      'tr',
      '',
      ...row.map((cell, index) => {
        const column = columns[index];
        const content = drawCell(cell, column);
        const value = valueOf(cell);
        const isLink = column.isLink && typeof value === 'string';
        return element(
          'td',
          column.unit ? 'number' : '',
          isLink
            ? button(
                'link',
                () => {
                  searchFor(value);
                },
                content,
              )
            : content,
        );
      }),
    );

  const heads = columns.map(({ name, unit }, index) => {
    const sort = (): void => {
      const descends = head.ariaSort ? head.ariaSort === 'ascending' : unit !== undefined;
      for (const each of heads) each.ariaSort = null;
      head.ariaSort = descends ? 'descending' : 'ascending';
      sorted.sort((a, b) => compare(a[index], b[index], descends ? -1 : 1));
      update(shown);
    };
    const isBar = Array.isArray(rows.at(0)?.[index]);
    const head: HTMLElement = element(
      'th',
      unit ? 'number' : isBar ? 'wide' : '',
      isBar ? name : button('', sort, name),
    );
    return head;
  });

  update(firstRows);
  const table = element('table', '', element('thead', '', element('tr', '', ...heads)), body);
  const scroller = element('div', 'scroller', table);
  if (!main) return element('div', '', scroller, element('div', 'controls', more, status));
  const search = searchBox(main.rowName, () => {
    update(firstRows);
  });
  return element('div', '', element('div', 'controls', search, status), scroller, element('div', 'controls', more));
}

function statusOf(matching: number, listed: number, { rowName, total }: NonNullable<Table['main']>): string {
  const counted = `${format(total)} ${total === 1 ? rowName.replace(/s$/, '') : rowName}`;
  const all = listed < total ? `the largest ${format(listed)} of ${counted}` : counted;
  return matching < listed ? `${format(matching)} found in ${all}` : all;
}

/** Unknown values come last, whichever way the rest go. */
function compare(first: Cell, second: Cell, direction: number): number {
  const [a, b] = [valueOf(first), valueOf(second)];
  if (a === null || b === null) return Number(a === null) - Number(b === null);
  return direction * (typeof a === 'number' && typeof b === 'number' ? a - b : collator.compare(String(a), String(b)));
}
