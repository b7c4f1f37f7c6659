import type { Cell, Column } from '../page.ts';
import { element, painted } from './dom.ts';
import { format, NO_VALUE } from './format.ts';
import { partsBar } from './shares.ts';

/** What a cell is sorted and searched by. */
export function valueOf(cell: Cell): number | string | null {
  if (cell === null || typeof cell !== 'object') return cell;
  if (Array.isArray(cell)) return null;
  return 'text' in cell ? cell.text : cell.value;
}

export function drawCell(cell: Cell, column: Column): Node | string {
  const { unit } = column;
  if (cell === null) return element('span', 'faint', NO_VALUE);
  if (typeof cell === 'number') return format(cell, unit);
  if (typeof cell === 'string') return Object.assign(element('span', 'text', cell), { title: cell });
  if (Array.isArray(cell)) return partsBar(cell);
  if ('text' in cell) return element('span', '', painted('dot', cell.tone), cell.text);
  const { value, limit } = cell;
  const isOver = value !== null && limit !== null && value > limit;
  return element(
    'span',
    '',
    element('span', isOver ? 'over' : '', drawCell(value, column)),
    element('span', 'faint limit', limit === null ? '' : `${isOver ? '>' : '≤'} ${format(limit, unit)}`),
  );
}
