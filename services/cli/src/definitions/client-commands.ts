import type { Command, CommandOptions } from 'commander';
import { addApiOptions } from '../api-client.ts';

/** A subcommand that calls a gRPC API. */
export function client(parent: Command, name: string, description: string, options?: CommandOptions): Command {
  const command = parent.command(name, options).description(description);
  addApiOptions(command.optionsGroup('Connection:'));
  return command.optionsGroup('Options:');
}

/** Makes actions that load their module when they run. */
export function actionsOf<Name extends string>(
  load: () => Promise<Record<Name, (...args: never[]) => Promise<void>>>,
): (name: NoInfer<Name>) => (...args: unknown[]) => Promise<void> {
  return (name) =>
    async (...args) =>
      (await load())[name](...(args as never[]));
}
