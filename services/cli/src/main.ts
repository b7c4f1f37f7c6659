import { FlowsieveError } from '@flowsieve/errors';
import { CommanderError } from 'commander';
import { createProgram } from './program.ts';
import { ExitCode, reportError } from './terminal.ts';

// A reader that has seen enough, such as `head`, is no failure.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') reportError(new FlowsieveError('unavailable', `standard output: ${error.message}`));
  process.exit();
});

createProgram()
  .parseAsync()
  .catch((error: unknown) => {
    if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : ExitCode.usage;
    else reportError(error);
  });
