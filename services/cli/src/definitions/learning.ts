import { BACKEND_CHOICES, REPRESENTATION_NAMES } from '@flowsieve/models';
import { type Command, Option } from 'commander';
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
  integerFrom,
} from '../options.ts';
import { addReportOption } from '../report-option.ts';

const REPORT_FORMATS = ['table', 'json'];

export function defineLearning(program: Command): void {
  for (const define of [defineTrain, defineEvaluate, defineReproduce]) define(program);
}

function defineTrain(program: Command): void {
  const command = program
    .command('train')
    .description('teach the models your own traffic, with or without labels')
    .argument('<capture-or-dir...>', 'labelled by a labels.csv, by service/application/ folders, or else by the rules')
    .requiredOption('-o, --out <dir>', 'where to write the model set')
    .option('--models <dir>', 'the model set to start from, in place of the built-in one')
    .addOption(
      new Option('--start <from>', 'a model set, or random weights (default: models, unless the captures have labels)').choices(['models', 'scratch']),
    )
    .addOption(choiceOption('--representation <name>', "sizes and gaps, or the paper's bytes", REPRESENTATION_NAMES))
    .option(
      '--samples <count>',
      'matrices that the service model sees (default: by the amount of data)',
      integerFrom(1, 1e9),
    )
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
    .addOption(choiceOption('-f, --format <format>', 'output format', REPORT_FORMATS))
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
    .addOption(choiceOption('-f, --format <format>', 'output format', REPORT_FORMATS))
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
