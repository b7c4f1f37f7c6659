import { readFileSync } from 'node:fs';
import { type Command, Help, type Option } from 'commander';
import ts from 'typescript';
import { EXIT_CODES } from '../src/run-program.ts';
import type { DescribedCommand } from './command-tree.ts';

type Row = string[];

const help = new Help();

export function referencePage({ children: commands }: DescribedCommand): string {
  const blocks = [
    '# Reference',
    'Generated from the code by `npm run docs:reference`. `flowsieve help COMMAND` prints the same.',
    table(
      ['Command', 'Does'],
      commands.map(({ path: [name], command }) => [`[\`${name}\`](#flowsieve-${name})`, command.description()]),
    ),
    '## Exit codes',
    table(['Code', 'Means'], Object.entries(EXIT_CODES)),
    '## Output fields',
    "The rows of `classify --format ndjson` and `csv`, and the API's `Flow`. What is unknown is `null`, or empty in CSV.",
    table(['Field', 'Type', 'Holds'], fieldRows()),
    ...commands.flatMap((command) => commandBlocks(command, [])),
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}

/** `listed` are the options that the parent's section has given for all its commands. */
function commandBlocks({ path, command, afterword, children }: DescribedCommand, listed: Option[]): string[] {
  const name = ['flowsieve', ...path].join(' ');
  const [first = [], ...others] = children.map((child) => child.command.options);
  const shared = first.filter((option) => others.every((options) => includes(options, option)));
  const [notes, examples = ''] = afterword.split(/^Examples:\n/m);
  return [
    `${'#'.repeat(path.length + 1)} ${name}`,
    `\`${name} ${command.usage()}\`: ${inline(command.description())}.`,
    table(['Argument', 'Is'], argumentRows(command)),
    ...optionTables(command.options.filter((option) => !includes(listed, option))),
    table(['Option of each command below', 'Does'], shared.map(optionRow)),
    inline(notes.trim()),
    examples && `\`\`\`sh\n${examples.replace(/^ {2}/gm, '')}\n\`\`\``,
    ...children.flatMap((child) => commandBlocks(child, shared)),
  ];
}

function argumentRows(command: Command): Row[] {
  return command.registeredArguments.map((each) => [`\`${each.name()}\``, help.argumentDescription(each)]);
}

function optionTables(options: Option[]): string[] {
  const groups = help.groupItems(
    options,
    options.filter(({ hidden }) => !hidden),
    ({ helpGroupHeading }) => helpGroupHeading ?? 'Options:',
  );
  return [...groups].map(([heading, members]) => table([heading.replace(/:$/, ''), 'Does'], members.map(optionRow)));
}

function optionRow(option: Option): Row {
  return [`\`${option.flags}\``, help.optionDescription(option)];
}

function fieldRows(): Row[] {
  const text = readFileSync(new URL('../src/api.ts', import.meta.url), 'utf8');
  const { statements } = ts.createSourceFile('api.ts', text, ts.ScriptTarget.Latest, true);
  return statements
    .filter(ts.isInterfaceDeclaration)
    .filter(({ name }) => name.text === 'Flow')
    .flatMap(({ members }) => members.filter(ts.isPropertySignature))
    .map((field) => [
      `\`${field.name.getText()}\``,
      `\`${field.type?.getText()}\``,
      ts.getTextOfJSDocComment(ts.getJSDocCommentsAndTags(field).at(0)?.comment) ?? '',
    ]);
}

function includes(options: readonly Option[], option: Option): boolean {
  return options.some((other) => optionRow(other).join() === optionRow(option).join());
}

function table(header: Row, rows: Row[]): string {
  if (rows.length === 0) return '';
  const line = (row: Row): string => `| ${row.map((cell) => inline(cell).replaceAll('|', '\\|')).join(' | ')} |`;
  return [header, header.map(() => '---'), ...rows].map(line).join('\n');
}

/** Outside code spans, these would start a tag or emphasis. */
function inline(text: string): string {
  return text.replace(/(`[^`]*`)|[<*]/g, (match, code?: string) => code ?? `\\${match}`);
}
