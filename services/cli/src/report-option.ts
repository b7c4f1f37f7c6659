import { accessSync, constants } from 'node:fs';
import { dirname } from 'node:path';
import { type Command, InvalidArgumentError } from 'commander';

export interface ReportOptions {
  report?: string;
}

export function addReportOption(command: Command): void {
  command.option('--report <file.html>', 'write a page of charts and tables too, which works offline', reportPath);
}

/** Checked before the work, which may be long. The suffix keeps a forgotten name from overwriting a capture. */
function reportPath(path: string): string {
  if (!/\.html?$/i.test(path)) throw new InvalidArgumentError('Expected a name that ends in .html.');
  try {
    accessSync(dirname(path), constants.W_OK);
  } catch {
    throw new InvalidArgumentError('Its folder is missing or cannot be written to.');
  }
  return path;
}
