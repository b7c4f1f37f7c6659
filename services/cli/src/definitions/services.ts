import { BACKEND_CHOICES } from '@flowsieve/models';
import type { Command } from 'commander';
import { addApiOptions } from '../api-client.ts';
import type { BackendOptions } from '../commands/check-backend.ts';
import type { WatchOptions } from '../commands/watch.ts';
import { addExamples, choiceOption, commaList, formatOption } from '../options.ts';
import { loadService, type ServiceName, SERVICES } from '../wiring/services.ts';

export function defineServices(program: Command): void {
  const up = program.command('up').description('run all services in one process, with nothing else installed');
  const resend = program
    .command('resend-dead-letters')
    .description('put the messages that were refused back on their topics, once the cause is mended');
  addExamples(resend, 'flowsieve resend-dead-letters --kafka-brokers 127.0.0.1:9092');
  // Their flags are the services', and known only once their code is loaded.
  program.hook('preSubcommand', async (_, command) => {
    if (command === up) await (await import('../commands/up.ts')).defineUp(up);
    if (command === resend) (await import('../commands/resend.ts')).defineResend(resend);
  });
  addExamples(up, 'flowsieve up --file examples/home.pcap --paced --loop', 'flowsieve up --interface br-lan');

  const serve = program.command('serve').description('run one service, as its container does').helpCommand(false);
  for (const name of Object.keys(SERVICES)) serve.command(name);
  // Only the list of services needs every one's code, for its description.
  program.hook('preSubcommand', async (_, command) => {
    if (command !== serve || program.args[1] in SERVICES) return;
    for (const each of serve.commands) each.description((await loadService(each.name() as ServiceName)).description);
  });
  serve.hook('preSubcommand', async (_, command) => {
    await (await import('../commands/serve.ts')).defineServe(command.name() as ServiceName, command);
  });
  addExamples(
    serve,
    'flowsieve serve catalog --database-url postgres://flowsieve@localhost/flowsieve',
    'flowsieve serve capture --help',
  );

  const watch = program
    .command('watch')
    .description("print the service classifier's verdicts as they are made")
    .option('--subscriber <names>', "only these subscribers' or scopes', comma-separated", commaList)
    .option('--service <ids>', 'only these services, or unknown, or private', commaList)
    .addOption(formatOption(['table', 'ndjson']))
    .action(async (options: WatchOptions) => (await import('../commands/watch.ts')).watch(options));
  addApiOptions(watch);
  addExamples(
    watch,
    'flowsieve watch --service calls,gaming',
    'flowsieve watch --server 127.0.0.1:7401 --format ndjson',
  );

  const check = program
    .command('check-backend')
    .description('run one inference, and say on which backend and device')
    .addOption(choiceOption('--backend <name>', 'TensorFlow.js backend', BACKEND_CHOICES))
    .option('--require-gpu', 'fail unless it ran on a GPU')
    .action(async (options: BackendOptions) => (await import('../commands/check-backend.ts')).checkBackend(options));
  addExamples(check, 'flowsieve check-backend --require-gpu');
}
