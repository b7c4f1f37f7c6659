import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { marked, type MarkedToken } from 'marked';
import { ROOT } from './cli.ts';

export const PAGES = ['', 'docs', 'examples', 'helm']
  .flatMap((folder) =>
    readdirSync(join(ROOT, folder), { encoding: 'utf8', recursive: folder !== '' }).map((name) => join(folder, name)),
  )
  .filter((path) => path.endsWith('.md'));

/** Every token of a page, nested ones too, in order. */
export function tokensOf(page: string): MarkedToken[] {
  const tokens: MarkedToken[] = [];
  void marked.walkTokens(marked.lexer(readFileSync(join(ROOT, page), 'utf8')), (token) => {
    if (token.type !== 'space') tokens.push(token as MarkedToken);
  });
  return tokens;
}

export interface CodeBlock {
  language: string;
  text: string;
  /** The text of an HTML comment just before it, such as `run`. */
  marker?: string;
}

export function codeBlocksOf(page: string): CodeBlock[] {
  return tokensOf(page).flatMap((token, index, tokens) => {
    if (token.type !== 'code') return [];
    return { language: token.lang ?? '', text: token.text, marker: /^<!-- (.*) -->/.exec(tokens[index - 1].raw)?.[1] };
  });
}
