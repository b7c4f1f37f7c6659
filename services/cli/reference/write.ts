// Writes docs/reference.md. With --check, fails if it is out of date.
import { readFile, writeFile } from 'node:fs/promises';
import { commandTree } from './command-tree.ts';
import { referencePage } from './page.ts';

const file = new URL('../../../docs/reference.md', import.meta.url);
const page = referencePage(await commandTree());
if (!process.argv.includes('--check')) await writeFile(file, page);
else if ((await readFile(file, 'utf8')) !== page) {
  console.error('docs/reference.md is out of date: run `npm run docs:reference`');
  process.exitCode = 1;
}
