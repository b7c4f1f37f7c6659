import { BACKEND_CHOICES, REPRESENTATION_NAMES } from '@flowsieve/models';
import { type Command, Option } from 'commander';
import { addApiOptions } from '../api-client.ts';
import type { DiscoverOptions } from '../commands/discover.ts';
import type { EvaluateOptions } from '../commands/evaluate.ts';
import type { ReproduceOptions } from '../commands/reproduce.ts';
import type { TrainOptions } from '../commands/train.ts';
import {
  addCaptureOptions,
  addExamples,
  addLabellingOptions,
  addPaperOptions,
  addSeedOption,
  choiceOption,
  commaList,
  formatOption,
  integerFrom,
} from '../options.ts';
import { addReportOption } from '../report-option.ts';
import { actionsOf, client } from './client-commands.ts';

const REPORT_FORMATS = ['table', 'json'];

export function defineLearning(program: Command): void {
  for (const define of [defineTrain, defineEvaluate, defineReproduce, defineDiscover, defineTrainer]) define(program);
}

function samplesOption(): Option {
  const description = 'matrices that the service model sees (default: by the amount of data)';
  return new Option('--samples <count>', description).argParser(integerFrom(1, 1e9));
}

function defineTrain(program: Command): void {
  const command = program
    .command('train')
    .description('teach the models your own traffic, with or without labels')
    .argument('<capture-or-dir...>', 'labelled by a labels.csv, by service/application/ folders, or else by the rules')
    .requiredOption('-o, --out <dir>', 'where to write the model set')
    .option('--models <dir>', 'the model set to start from, in place of the built-in one')
    .addOption(
      new Option(
        '--start <from>',
        'a model set, or random weights (default: models, unless the captures have labels)',
      ).choices(['models', 'scratch']),
    )
    .addOption(choiceOption('--representation <name>', "sizes and gaps, or the paper's bytes", REPRESENTATION_NAMES))
    .addOption(samplesOption())
    .action(async (paths: string[], options: TrainOptions) =>
      (await import('../commands/train.ts')).train(paths, options, command),
    );
  addCaptureOptions(command, 'auto');
  addSeedOption(command);
  addPaperOptions(command);
  addExamples(
    command,
    'flowsieve train monday.pcap tuesday.pcap --out my-models',
    'flowsieve train labelled/ --start models --out my-models',
    'flowsieve train iscx/ --representation bytes --out paper-models',
  );
}

function defineEvaluate(program: Command): void {
  const command = program
    .command('evaluate')
    .description('score the labels against known ones')
    .argument('<dir>', 'captures with a labels.csv, or in service/application/ folders')
    .addOption(formatOption(REPORT_FORMATS))
    .action(async (folder: string, options: EvaluateOptions) =>
      (await import('../commands/evaluate.ts')).evaluate(folder, options),
    );
  addReportOption(command);
  addLabellingOptions(command);
  addExamples(
    command,
    'flowsieve evaluate captures/ --hide-names',
    'flowsieve evaluate captures/ --model-only --models my-models',
  );
}

function defineReproduce(program: Command): void {
  const command = program
    .command('reproduce')
    .description("run the paper's experiments")
    .argument('<dir>', 'captures in service/application/ folders')
    .addOption(formatOption(REPORT_FORMATS))
    .action(async (folder: string, options: ReproduceOptions) =>
      (await import('../commands/reproduce.ts')).reproduce(folder, options),
    );
  addReportOption(command);
  // Every packet counts alike here, so there is no home side.
  command.option('--catalog <file>', 'services, in place of the built-in catalog');
  command.addOption(choiceOption('--backend <name>', 'TensorFlow.js backend', BACKEND_CHOICES).default('wasm'));
  addSeedOption(command);
  addPaperOptions(command);
  addExamples(command, 'flowsieve reproduce iscx/', 'flowsieve reproduce iscx/ --epochs 20 --format json');
}

function defineDiscover(program: Command): void {
  const command = program
    .command('discover')
    .description('group unknown traffic into proposed applications')
    .argument('[capture-or-dir...]', "without any, it asks a running trainer for its sample's groups")
    .addOption(formatOption(REPORT_FORMATS))
    .action(async (paths: string[], options: DiscoverOptions) =>
      (await import('../commands/discover.ts')).discover(paths, options, command),
    );
  addReportOption(command);
  command
    .optionsGroup('Accepting a group:')
    .option('--accept <group>', 'teach the models a listed group')
    .option('--as <id>', 'its service/application, or a service; what the catalog lacks is added')
    .option('--domains <list>', "a new application's names, comma-separated", commaList)
    .optionsGroup('With captures:')
    .option('-o, --out <dir>', 'where --accept writes the model set and the catalog')
    .addOption(samplesOption());
  addLabellingOptions(command);
  addSeedOption(command);
  addApiOptions(command.optionsGroup('With a running trainer:'));
  command.option('--catalog-server <host:port>', "the catalog's gRPC API, if it is not at --server");
  addExamples(
    command,
    'flowsieve discover monday.pcap --report unknown.html',
    'flowsieve discover monday.pcap --accept 5f0c2e1a --as gaming/orbit --domains orbit.example --out mine',
    'flowsieve discover',
    'flowsieve discover --accept 5f0c2e1a --as gaming/orbit',
  );
}

function defineTrainer(program: Command): void {
  const trainer = program.command('trainer').description('see what a running trainer has learned, or start a run');
  const run = actionsOf(() => import('../commands/trainer.ts'));
  client(trainer, 'status', 'list the sample and the latest runs')
    .addOption(formatOption(REPORT_FORMATS))
    .action(run('status'));
  client(trainer, 'run', 'train now, and print the outcome').addOption(formatOption(REPORT_FORMATS)).action(run('run'));
  addExamples(trainer, 'flowsieve trainer status', 'flowsieve trainer run');
}
