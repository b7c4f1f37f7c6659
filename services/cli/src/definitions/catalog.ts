import { type Command, InvalidArgumentError, Option } from 'commander';
import { addExamples, commaList, formatOption, integerFrom } from '../options.ts';
import { actionsOf, client } from './client-commands.ts';

const versionNumber = integerFrom(1, 2 ** 31 - 1);
const FORMATS = ['table', 'json'];

function amount(text: string): number {
  if (/^\d+(\.\d+)?$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Expected a number such as 30 or 0.5, with no unit.');
}

export function defineCatalog(program: Command): void {
  const catalog = program
    .command('catalog')
    .description("read and change a running catalog's services, applications and rules");
  defineEntries(catalog);
  defineFile(catalog);
  addExamples(
    catalog,
    'flowsieve catalog add e-learning --dscp AF31',
    'flowsieve catalog add e-learning/campus --domains campus.example',
    'flowsieve catalog add domain:meet.campus.example --application calls/other',
    'flowsieve catalog export > catalog.yaml',
  );
  defineModels(
    program.command('models').description("list, upload, promote and roll back a running catalog's model sets"),
  );
  defineProbes(program.command('probes').description('register the probes whose reports are accepted'));
}

function defineEntries(catalog: Command): void {
  const run = actionsOf(() => import('../commands/catalog-entries.ts'));
  const id = ['<id>', 'a service (calls), an application (calls/teams) or a rule (domain:example.com)'] as const;
  const etag = ['--etag <etag>', 'only if the entry is still as `catalog show` gave it'] as const;
  const list = client(catalog, 'list', 'list services, applications or rules');
  list
    .addArgument(
      list.createArgument('[kind]', 'what to list').choices(['services', 'applications', 'rules']).default('services'),
    )
    .option('--of <id>', "only this service's applications, or this application's rules")
    .addOption(formatOption(FORMATS))
    .action(run('listEntries'));
  client(catalog, 'show', 'print an entry as JSON')
    .argument(...id)
    .action(run('showEntry'));
  addFieldOptions(client(catalog, 'add', 'add an entry').option('--restore', 'bring back a deleted one'))
    .argument(...id)
    .action(run('addEntry'));
  addFieldOptions(client(catalog, 'set', 'change the given fields of an entry').option(...etag))
    .argument(...id)
    .action(run('setEntry'));
  client(catalog, 'remove', 'delete an entry')
    .argument(...id)
    .option('--force', "delete a service's applications too")
    .option(...etag)
    .action(run('removeEntry'));
}

function addFieldOptions(command: Command): Command {
  return command
    .optionsGroup('For a service:')
    .option('--class <name>', 'entertainment, home-automation, health-care or general')
    .option('--dscp <name>', 'such as DF, AF41 or EF')
    .option('--delay-ms <number>', 'the worst round-trip delay at which it works well', amount)
    .option('--jitter-ms <number>', 'the worst jitter', amount)
    .option('--loss-percent <number>', 'the worst loss', amount)
    .option('--sensitive', 'its traffic tells who is home or ill')
    .option('--no-sensitive', 'it does not')
    .optionsGroup('For an application (a list is comma-separated, and replaces the old one):')
    .option('--name <text>', 'for people')
    .option('--domains <list>', 'names, each with everything under it', commaList)
    .option('--protocols <list>', 'built-in signatures', commaList)
    .option('--media-of <list>', 'applications whose calls belong to it', commaList)
    .optionsGroup('For a rule:')
    .option('--application <id>', 'the application that it recognises');
}

function defineFile(catalog: Command): void {
  const run = actionsOf(() => import('../commands/catalog-file.ts'));
  client(catalog, 'export', 'print the catalog file')
    .option('--revision <number>', 'an earlier revision', versionNumber)
    .action(run('exportCatalog'));
  client(catalog, 'import', 'replace the whole catalog with a file, and print the changes')
    .argument('<file>', 'a catalog file, in YAML or JSON')
    .option('--if-revision <number>', 'only if nobody has changed the catalog since this revision', versionNumber)
    .option('--restore', 'bring back deleted services and applications that the file lists')
    .option('--dry-run', 'print the changes, and make none')
    .action(run('importCatalog'));
  client(catalog, 'watch', 'print changes as they are made').action(run('watchCatalog'));
}

function defineModels(models: Command): void {
  const run = actionsOf(() => import('../commands/models.ts'));
  const ifCurrent = [
    '--if-current <version>',
    'only if this version is still the promoted one',
    versionNumber,
  ] as const;
  client(models, 'list', 'list the stored versions').addOption(formatOption(FORMATS)).action(run('listModels'));
  client(models, 'push', 'store a model set, and print its version')
    .argument('<dir>', 'from `flowsieve train`')
    .option('--note <text>', 'where it came from')
    .option('--promote', 'put it to use at once')
    .action(run('pushModels'));
  client(models, 'pull', 'save a model set, for `classify --models`')
    .argument('[version]', 'the default is the promoted one', versionNumber)
    .requiredOption('--out <dir>', 'where to save it')
    .action(run('pullModels'));
  client(models, 'promote', 'make every service and probe use a version')
    .argument('<version>', 'from `models list`', versionNumber)
    .option(...ifCurrent)
    .action(run('promoteModels'));
  client(models, 'rollback', 'undo the last promotion')
    .option(...ifCurrent)
    .action(run('rollBackModels'));
  addExamples(models, 'flowsieve models push my-models --promote', 'flowsieve models rollback');
}

function defineProbes(probes: Command): void {
  const run = actionsOf(() => import('../commands/probes.ts'));
  client(probes, 'add', 'register a probe')
    .argument('<id>', "the probe's name")
    .addOption(
      new Option('--key-out <file>', 'make a key, and save its private half here for the probe').conflicts('keyFile'),
    )
    .option('--key-file <file>', 'an Ed25519 key that the probe has already; only the public half is sent')
    .option(
      '--scope <name>',
      "what its subscribers' names start with, shared by probes on one mirror (default: the id)",
    )
    .option('--replace', 'change the key or scope of a registered probe')
    .action(run('addProbe'));
  client(probes, 'list', 'list the registered probes').addOption(formatOption(FORMATS)).action(run('listProbes'));
  client(probes, 'remove', "stop accepting a probe's reports")
    .argument('<id>', "the probe's name")
    .action(run('removeProbe'));
  addExamples(probes, 'flowsieve probes add gateway-17 --key-out gateway-17.pem');
}
