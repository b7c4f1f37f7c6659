import { FlowsieveError } from '@flowsieve/errors';
import { type Command, Option } from 'commander';
import type * as commands from '../commands/usage.ts';
import { addExamples, commaList, formatOption, integerFrom } from '../options.ts';
import { actionsOf, client } from './client-commands.ts';

const SUBSCRIBER = [
  '<subscriber>',
  "a name from `usage --by subscriber`; a probe's scope stands for all under it",
] as const;
const rowCount = integerFrom(1, 500_000);
const FORMATS = ['table', 'csv', 'json'];
const list = (text: string, earlier?: string[]): string[] => commaList(text.toLowerCase(), earlier);

export function defineUsage(program: Command): void {
  const usage = program
    .command('usage')
    .description("query the exporter's usage and quality, and opt out or erase a subscriber");
  defineQueries(usage);
  defineChoices(usage);
  addExamples(
    usage,
    'flowsieve usage',
    'flowsieve usage --by subscriber --month 2027-01 --format csv > january.csv',
    'flowsieve usage statement town/home-17 --month 2027-01',
    'flowsieve usage quality --service calls --poor',
  );
}

function subcommand(
  usage: Command,
  name: string,
  description: string,
  action: keyof typeof commands,
  example: string,
): Command {
  const command = client(usage, name, description, { isDefault: name === 'show' });
  addExamples(command, `flowsieve usage ${name} ${example}`.trim());
  return command.action(actionsOf(() => import('../commands/usage.ts'))(action));
}

function addPeriod(command: Command): Command {
  return command
    .addOption(formatOption(FORMATS))
    .optionsGroup('Period (by default, all that is stored):')
    .addOption(new Option('--month <month>', 'one month, such as 2027-01').conflicts(['from', 'before']))
    .option('--from <time>', 'the first day or hour, such as 2027-01-15 or 2027-01-15T06:00')
    .option('--before <time>', 'the first that is left out')
    .option('--time-zone <name>', "such as Europe/Berlin; the default is the exporter's billing time zone")
    .optionsGroup('Options:');
}

function addFilters(command: Command, rows?: number): Command {
  return addPeriod(command)
    .option('--subscriber <name>', 'only this subscriber, or those in this scope')
    .option('--service <ids>', 'only these services, comma-separated', list)
    .option('-n, --limit <count>', 'only the first rows', rowCount, rows);
}

function defineQueries(usage: Command): void {
  addFilters(
    subcommand(
      usage,
      'show',
      'sum usage; this is the default',
      'showUsage',
      '--by day,service --subscriber town/home-17',
    ),
  )
    .option(
      '--by <columns>',
      'any of subscriber, service and application, and one of hour, day and month (default: service)',
      list,
    )
    // A mistyped subcommand arrives here, as an argument.
    .allowExcessArguments()
    .hook('preAction', ({ args }) => {
      if (args.length > 0)
        throw new FlowsieveError('bad-usage', `usage has no command "${args[0]}"; see flowsieve usage --help`);
    });
  addFilters(subcommand(usage, 'top', 'list the applications with the most traffic', 'showTop', '--month 2027-01'), 10);
  addPeriod(
    subcommand(
      usage,
      'statement',
      "one subscriber's usage for a billing period, with estimates apart from proof",
      'showStatement',
      'town/home-17 --from 2027-01-15 --before 2027-02-15',
    ),
  ).argument(...SUBSCRIBER);
  addFilters(
    subcommand(
      usage,
      'quality',
      "list homes by how long a service's needs were missed, and on which side",
      'showQuality',
      '--service calls,gaming --poor',
    ),
  ).option('--poor', 'leave out homes whose needs were always met');
  addPeriod(
    subcommand(usage, 'loss', 'list what probes failed to capture or to deliver', 'showLoss', '--month 2027-01'),
  ).option('--subscriber <name>', 'only the probes that serve this subscriber');
}

function defineChoices(usage: Command): void {
  const home = 'town/home-17';
  subcommand(
    usage,
    'opt-out',
    "stop storing, exporting and learning from a subscriber's traffic",
    'optOut',
    home,
  ).argument(...SUBSCRIBER);
  subcommand(usage, 'opt-in', 'end an opt-out', 'optIn', home).argument(...SUBSCRIBER);
  subcommand(usage, 'opt-outs', 'list who has opted out or been erased', 'listOptOuts', '').addOption(
    formatOption(FORMATS),
  );
  subcommand(usage, 'erase', 'delete all that is stored of a subscriber, for good', 'erase', home)
    .argument(...SUBSCRIBER)
    .option('--whole-scope', 'needed to erase a scope that has subscribers under it');
}
