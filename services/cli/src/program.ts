import { FLOW_FORMATS } from '@flowsieve/export';
import { DEFAULT_MAX_FLOWS } from '@flowsieve/flows';
import { REPRESENTATION_NAMES } from '@flowsieve/models';
import { Command } from 'commander';
import manifest from '../package.json' with { type: 'json' };
import { classify } from './commands/classify.ts';
import type { EvaluateOptions } from './commands/evaluate.ts';
import type { ReproduceOptions } from './commands/reproduce.ts';
import type { TrainOptions } from './commands/train.ts';
import {
  addCaptureOptions,
  addExamples,
  addLabellingOptions,
  addPaperOptions,
  addSeedOption,
  choiceOption,
  integerFrom,
} from './options.ts';

/** Keeps each array of the flow table under 4 GB, the most that Node 20 allows. */
const MAX_FLOWS_LIMIT = 5_000_000;
const REPORT_FORMATS = ['table', 'json'];

/** Commands other than `classify` are loaded when they run, so that it starts without their code. */
export function createProgram(): Command {
  const program = new Command('flowsieve').description(manifest.description).version(manifest.version).exitOverride();
  for (const define of [defineClassify, defineTrain, defineEvaluate, defineReproduce]) define(program);
  return program;
}

function defineClassify(program: Command): void {
  const command = program
    .command('classify')
    .description('label the flows in captures by service and application')
    .argument('<capture...>', 'pcap or pcapng files, plain or gzipped; - is standard input')
    .addOption(choiceOption('-f, --format <format>', 'a summary, or a row for each flow', FLOW_FORMATS))
    .option('--packets', "label each packet on its own; needs --models in the paper's form")
    .option('--max-flows <count>', 'flows tracked at once', integerFrom(1, MAX_FLOWS_LIMIT), DEFAULT_MAX_FLOWS)
    .action(classify);
  addLabellingOptions(command);
  addExamples(
    command,
    'flowsieve classify home.pcap',
    'flowsieve classify --format csv monday.pcapng tuesday.pcap.gz > flows.csv',
    'tcpdump -i eth0 -c 100000 -w - | flowsieve classify --format ndjson -',
  );
}

function defineTrain(program: Command): void {
  const command = program
    .command('train')
    .description('train the service model and the application models')
    .argument('<capture-or-dir...>', 'labelled by a labels.csv, by service/application/ folders, or else by the rules')
    .requiredOption('-o, --out <dir>', 'where to write the model set')
    .addOption(choiceOption('--representation <name>', "sizes and gaps, or the paper's bytes", REPRESENTATION_NAMES))
    .option(
      '--samples <count>',
      'matrices that the service model sees (default: by the amount of data)',
      integerFrom(1, 1e9),
    )
    .action(async (paths: string[], options: TrainOptions) =>
      (await import('./commands/train.ts')).train(paths, options, command),
    );
  addCaptureOptions(command, 'auto');
  addSeedOption(command);
  addPaperOptions(command);
  addExamples(
    command,
    'flowsieve train captures/ --out my-models',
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
      (await import('./commands/evaluate.ts')).evaluate(folder, options),
    );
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
      (await import('./commands/reproduce.ts')).reproduce(folder, options),
    );
  addCaptureOptions(command, 'wasm');
  addSeedOption(command);
  addPaperOptions(command);
  addExamples(command, 'flowsieve reproduce iscx/', 'flowsieve reproduce iscx/ --epochs 20 --format json');
}
