import type { Cell } from '../page.ts';
import { valueOf } from './cells.ts';
import { element } from './dom.ts';

/** The one search box of the page, on its main table. */
const box = Object.assign(element('input', ''), { type: 'search', spellcheck: false });

export function searchBox(rowName: string, onInput: () => void): HTMLElement {
  box.ariaLabel = `Search ${rowName}`;
  box.placeholder = `Search ${rowName}: any words, or "exact"`;
  box.addEventListener('input', onInput);
  return box;
}

export function searchFor(text: string): void {
  box.value = `"${text}"`;
  box.dispatchEvent(new Event('input'));
  box.closest('section')?.scrollIntoView();
  box.focus({ preventScroll: true });
}

/** A row must hold every word. One in quotes must be a whole cell, up to any comma. */
export function matcher(): (row: Cell[]) => boolean {
  const words = box.value.toLowerCase().split(/\s+/).filter(Boolean);
  const tests = words.map((word) => {
    const exact = /^"(.+)"$/.exec(word)?.[1];
    if (exact === undefined) return (text: string) => text.includes(word);
    return (text: string) => text === exact || text.startsWith(`${exact},`);
  });
  return (row) =>
    tests.every((test) => row.map(valueOf).some((value) => typeof value === 'string' && test(value.toLowerCase())));
}
