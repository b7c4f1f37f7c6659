import { FlowsieveError } from '@flowsieve/errors';
import { Command, CommanderError } from 'commander';
import manifest from '../../../package.json' with { type: 'json' };
import { ExitCode, reportError } from './terminal.ts';

export function runProgram(definitions: readonly ((program: Command) => void)[]): void {
  // A reader that has seen enough, such as `head`, is no failure.
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') reportError(new FlowsieveError('unavailable', `standard output: ${error.message}`));
    process.exit();
  });

  const program = new Command('flowsieve').description(manifest.description).version(manifest.version).exitOverride();
  for (const define of definitions) define(program);
  program.parseAsync(process.argv.slice(2), { from: 'user' }).catch((error: unknown) => {
    if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : ExitCode.usage;
    else reportError(error);
  });
}
