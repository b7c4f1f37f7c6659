import { readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';

/** A folder of the corpus that CONTRIBUTING.md describes. A missing corpus fails the suite. */
export function corpus(folder: string): string {
  const root = process.env.FLOWSIEVE_CORPUS;
  if (!root) throw new Error('set FLOWSIEVE_CORPUS to the folder of the corpus');
  return resolve(root, folder);
}

export function capturesIn(folder: string): string[] {
  const names = readdirSync(corpus(folder), { recursive: true, encoding: 'utf8' });
  return names.filter((name) => /\.pcap(ng)?(\.gz)?$/.test(name)).map((name) => join(folder, name));
}
