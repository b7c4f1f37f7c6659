import { expect, it } from 'vitest';
import { rowsOf } from './index.ts';

it.each([4094, 4095, 4096])('reads a cell of several lines after %i rows, and counts lines past it', (count) => {
  const text = ['name', ...Array<string>(count).fill('plain'), '"one\ntwo"', '', 'last'].join('\n');
  const rows = [...rowsOf(text, { required: ['name'], optional: [] })];
  expect(rows.slice(count - 1).map(({ cell }) => cell('name'))).toEqual(['plain', 'one\ntwo', 'last']);
  expect(() => rows[rows.length - 1].refuse('no')).toThrow(`line ${count + 5}: no`);
});
