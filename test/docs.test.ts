import { existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import GithubSlugger from 'github-slugger';
import { parse } from 'shell-quote';
import { describe, expect, it } from 'vitest';
import manifest from '../package.json' with { type: 'json' };
import { commandTree, flatten } from '../services/cli/reference/command-tree.ts';
import { ALL_COMMANDS } from '../services/cli/src/definitions/all.ts';
import { createProgram } from '../services/cli/src/run-program.ts';
import { ROOT } from './cli.ts';
import { codeBlocksOf, PAGES, tokensOf } from './docs.ts';

const commands = flatten(await commandTree());

function anchorsOf(page: string) {
  const slugger = new GithubSlugger();
  return tokensOf(page).flatMap((token) => (token.type === 'heading' ? slugger.slug(token.text) : []));
}

/** The arguments of each call of flowsieve in a script. */
function callsIn(script: string) {
  return script
    .replaceAll('\\\n', ' ')
    .split('\n')
    .flatMap((line) => {
      const stages: string[][] = [[]];
      for (const word of parse(line, () => '1')) {
        if (typeof word === 'string') stages.at(-1)?.push(word);
        else if ('pattern' in word) stages.at(-1)?.push(word.pattern);
        else stages.push([]);
      }
      return stages;
    })
    .map((words) => words.slice(words.findIndex((word) => !/^(sudo|npx|\w+=.*)$/.test(word))))
    .filter(([program]) => program === 'flowsieve')
    .map((words) => words.slice(1).filter((word) => word !== '...'));
}

/** What the command would say of these arguments. It stops before any action. */
async function complaintAbout(args: string[]) {
  let complaint = '';
  const program = createProgram(ALL_COMMANDS)
    .configureOutput({ writeOut: () => undefined, writeErr: (text) => (complaint += text) })
    .hook('preAction', () => Promise.reject(new Error('parsed')));
  const inherit = (parent: typeof program) => {
    for (const child of parent.commands) inherit(child.configureOutput(program.configureOutput()));
  };
  inherit(program);
  await expect(program.parseAsync(args, { from: 'user' })).rejects.toThrow();
  return complaint;
}

describe.each(PAGES)('%s', (page) => {
  const tokens = tokensOf(page);

  it('links to what exists', () => {
    const broken = tokens
      .flatMap((token) => (token.type === 'link' || token.type === 'image' ? token.href : []))
      .filter((href) => {
        if (/^https?:/.test(href)) return false;
        const [path, anchor = ''] = href.split('#');
        const target = path === '' ? page : join(dirname(page), path);
        return !existsSync(join(ROOT, target)) || (anchor !== '' && !anchorsOf(target).includes(anchor));
      });
    expect(broken).toEqual([]);
  });

  it('names scripts and files that exist', () => {
    const code = tokens.flatMap((token) => (token.type === 'code' || token.type === 'codespan' ? token.text : []));
    const named = (pattern: RegExp) => code.flatMap((text) => text.match(pattern) ?? []);
    expect(
      named(/(?<=npm run (-s )?)[a-z][a-z:-]*[a-z](?![\w:])/g).filter((name) => !(name in manifest.scripts)),
    ).toEqual([]);
    const paths = named(/(?<=^|\s)(libs|services|test|bench|scripts|examples|proto)\/[a-z\d./-]+(?=$|\s)/g);
    expect(paths.filter((path) => !existsSync(join(ROOT, path)))).toEqual([]);
  });

  it('shows calls that the command accepts', async () => {
    const scripts = codeBlocksOf(page).filter(({ language }) => language === 'sh');
    for (const args of scripts.flatMap(({ text }) => callsIn(text))) {
      expect.soft(await complaintAbout(args), args.join(' ')).toBe('');
    }
  });
});

it('would notice a wrong call', async () => {
  const calls = callsIn('cat a | X=1 npx flowsieve classify - \\\n --formats csv > b\nflowsieve serve catalog --nope');
  expect(await Promise.all(calls.map(complaintAbout))).toEqual([
    expect.stringContaining("unknown option '--formats'"),
    expect.stringContaining("unknown option '--nope'"),
  ]);
});

it('has help for every command, argument and option', () => {
  const bare = commands.flatMap(({ path, command, afterword }) =>
    [
      ...(command.description() ? [] : ['description']),
      ...(path.length > 1 || afterword.includes('Examples:') ? [] : ['examples']),
      ...[...command.registeredArguments, ...command.options].flatMap((each) => (each.description ? [] : each.name())),
    ].map((lack) => `${path.join(' ')}: ${lack}`),
  );
  expect(bare).toEqual([]);
});

it('has every package on the map of the code', () => {
  const packages = ['libs', 'services'].flatMap((top) => readdirSync(join(ROOT, top)).map((name) => `${top}/${name}`));
  const mapped = tokensOf('CONTRIBUTING.md').flatMap((token) => (token.type === 'codespan' ? token.text : []));
  expect(packages.filter((name) => !mapped.includes(name))).toEqual([]);
});
