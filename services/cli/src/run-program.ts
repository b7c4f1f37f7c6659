import { FlowsieveError } from '@flowsieve/errors';
import { Command, CommanderError } from 'commander';
import manifest from '../../../package.json' with { type: 'json' };
import { addExamples } from './options.ts';
import { stopOrExit, stopSignal } from './stop.ts';
import { ExitCode, reportError } from './terminal.ts';

type Definitions = readonly ((program: Command) => void)[];

export const EXIT_CODES = {
  0: 'success, also when the reader of the output closes it early',
  [ExitCode.failure]: 'bad input, a limit, or something that cannot be reached',
  [ExitCode.usage]: 'a wrong call',
  130: 'cut short by Ctrl-C',
  143: 'cut short by SIGTERM',
};

export function createProgram(definitions: Definitions): Command {
  const program = new Command('flowsieve').description(manifest.description).version(manifest.version).exitOverride();
  addExamples(
    program,
    'flowsieve classify home.pcap --report home.html',
    'flowsieve explain home.pcap netflix',
    'flowsieve up',
    'flowsieve help classify',
  );
  const exitCodes = Object.entries(EXIT_CODES).map(([code, meaning]) => `\n  ${code.padEnd(5)}${meaning}`);
  program.addHelpText('after', `\nExit codes:${exitCodes.join('')}`);
  for (const define of definitions) define(program);
  return program;
}

export function runProgram(definitions: Definitions): void {
  // A reader that has seen enough, such as `head`, is no failure.
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (stopSignal.aborted) return;
    if (error.code !== 'EPIPE') reportError(new FlowsieveError('unavailable', `standard output: ${error.message}`));
    stopOrExit();
  });

  const program = createProgram(definitions);
  program.parseAsync(withHelpAsOption(program, process.argv.slice(2)), { from: 'user' }).catch((error: unknown) => {
    if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : ExitCode.usage;
    else reportError(error);
  });
}

/** Commander's own `help` goes one level deep, and misses the options that a command adds once it is chosen. */
function withHelpAsOption(program: Command, args: string[]): string[] {
  const [first, ...topic] = args;
  if (first !== 'help' || topic.length === 0) return args;
  return program.commands.some((command) => command.name() === topic[0]) ? [...topic, '--help'] : topic;
}
