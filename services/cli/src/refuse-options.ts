import { FlowsieveError } from '@flowsieve/errors';
import type { Command } from 'commander';

/** Refuses options that would do nothing in this `mode`, so that none is ignored in silence. */
export function refuseOptions(command: Command, keys: readonly string[], mode: string): void {
  const given = command.options.find(
    (option) => keys.includes(option.attributeName()) && command.getOptionValueSource(option.attributeName()) === 'cli',
  );
  if (given) throw new FlowsieveError('bad-usage', `--${given.name()} does not apply to ${mode}`);
}
