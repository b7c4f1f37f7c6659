import { type Command, CommanderError } from 'commander';
import { ALL_COMMANDS } from '../src/definitions/all.ts';
import { createProgram } from '../src/run-program.ts';

export interface DescribedCommand {
  /** The words after `flowsieve`. */
  path: string[];
  command: Command;
  /** What `--help` prints after the options: notes and examples. */
  afterword: string;
  children: DescribedCommand[];
}

/** Asks a new program for each command's help, because some commands add their options only once they are chosen. */
export async function commandTree(path: string[] = []): Promise<DescribedCommand> {
  const program = createProgram(ALL_COMMANDS);
  const command = path.reduce(childOf, program);
  let help = '';
  command.configureOutput({ writeOut: (text) => (help += text), getOutHasColors: () => false });
  await program.parseAsync([...path, '--help'], { from: 'user' }).catch((error: unknown) => {
    if (!(error instanceof CommanderError && error.exitCode === 0)) throw error;
  });
  return {
    path,
    command,
    afterword: help.slice(command.helpInformation().length).trim(),
    children: await Promise.all(command.commands.map((child) => commandTree([...path, child.name()]))),
  };
}

export function flatten(tree: DescribedCommand): DescribedCommand[] {
  return [tree, ...tree.children.flatMap(flatten)];
}

function childOf(parent: Command, name: string): Command {
  const child = parent.commands.find((each) => each.name() === name);
  if (!child) throw new Error(`${parent.name()} has no command ${name}`);
  return child;
}
