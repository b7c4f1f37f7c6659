import type { Command } from 'commander';
import { addExamples } from '../options.ts';
import { type ServiceName, SERVICES } from '../wiring/services.ts';

export function defineServices(program: Command): void {
  const serve = program.command('serve').description('run one service, as its container does');
  for (const name of Object.keys(SERVICES)) serve.command(name);
  serve.hook('preSubcommand', async (_, command) => {
    await (await import('../commands/serve.ts')).defineServe(command.name() as ServiceName, command);
  });
  addExamples(
    serve,
    'flowsieve serve catalog --database-url postgres://flowsieve@localhost/flowsieve',
    'flowsieve serve capture --help',
  );
}
