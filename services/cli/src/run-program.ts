import { FlowsieveError } from '@flowsieve/errors';
import { Command, CommanderError } from 'commander';
import manifest from '../../../package.json' with { type: 'json' };
import { addExamples } from './options.ts';
import { stopOrExit, stopSignal } from './stop.ts';
import { ExitCode, reportError } from './terminal.ts';

const EXIT_CODES = `
Exit codes:
  0    success
  ${ExitCode.failure}    bad input, a limit, or something that cannot be reached
  ${ExitCode.usage}    a wrong call
  130  stopped by Ctrl-C (143 by SIGTERM)`;

export function runProgram(definitions: readonly ((program: Command) => void)[]): void {
  // A reader that has seen enough, such as `head`, is no failure.
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (stopSignal.aborted) return;
    if (error.code !== 'EPIPE') reportError(new FlowsieveError('unavailable', `standard output: ${error.message}`));
    stopOrExit();
  });

  const program = new Command('flowsieve').description(manifest.description).version(manifest.version).exitOverride();
  addExamples(
    program,
    'flowsieve classify home.pcap --report home.html',
    'flowsieve explain home.pcap netflix',
    'flowsieve up',
    'flowsieve help classify',
  );
  program.addHelpText('after', EXIT_CODES);
  for (const define of definitions) define(program);
  program.parseAsync(process.argv.slice(2), { from: 'user' }).catch((error: unknown) => {
    if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : ExitCode.usage;
    else reportError(error);
  });
}
