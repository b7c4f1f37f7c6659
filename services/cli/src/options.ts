import { BACKEND_CHOICES, type BackendChoice } from '@flowsieve/models';
import { PAPER_DEFAULTS } from '@flowsieve/training/paper-parameters';
import { type Command, InvalidArgumentError, Option } from 'commander';

export interface CaptureOptions {
  catalog?: string;
  home?: string[];
  backend: BackendChoice;
}

export interface LabellingOptions extends CaptureOptions {
  models?: string;
  modelOnly?: boolean;
  hideNames?: boolean;
}

export function integerFrom(least: number, most: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Expected a whole number from ${least} to ${most}.`);
  };
}

function positiveNumber(text: string): number {
  if (Number(text) > 0 && Number.isFinite(Number(text))) return Number(text);
  throw new InvalidArgumentError('Expected a number above 0.');
}

/** The first is the default. */
export function choiceOption(flags: string, description: string, choices: readonly string[]): Option {
  return new Option(flags, description).choices(choices).default(choices[0]);
}

export function formatOption(formats: readonly string[], description: string = 'output format'): Option {
  return choiceOption('-f, --format <format>', description, formats);
}

/** Parses a comma-separated option, which may also be repeated. */
export function commaList(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.split(/[\s,]+/).filter(Boolean)];
}

export function addCaptureOptions(command: Command, backend: BackendChoice): void {
  command
    .option('--catalog <file>', 'services, applications and rules, in place of the built-in catalog')
    .option(
      '--home <prefixes>',
      "the home side's public prefixes, comma-separated; private ranges always count",
      commaList,
    )
    .addOption(choiceOption('--backend <name>', 'TensorFlow.js backend', BACKEND_CHOICES).default(backend));
}

/** Wasm is the default, because the native backend takes longer to load than most captures take to label. */
export function addLabellingOptions(command: Command): void {
  command
    .option('--models <dir>', 'a model set from `flowsieve train`, in place of the built-in one')
    .option('--model-only', 'use no rules')
    .option('--hide-names', 'read no DNS answer, server name or HTTP host, as if all were encrypted');
  addCaptureOptions(command, 'wasm');
}

export function addSeedOption(command: Command): void {
  command.option('--seed <number>', 'makes the same random choices each time', integerFrom(0, 2 ** 31 - 1), 1);
}

export function addPaperOptions(command: Command): void {
  command
    .optionsGroup("The paper's training parameters:")
    .option('--epochs <count>', 'Ne, passes over the data', integerFrom(1, 10_000), PAPER_DEFAULTS.epochs)
    .option('--batch-size <count>', 'M, packets in a mini-batch', integerFrom(1, 1024), PAPER_DEFAULTS.batchSize)
    .option('--learning-rate <rate>', 'η', positiveNumber, PAPER_DEFAULTS.learningRate)
    .option('--filters <count>', 'K, convolution filters', integerFrom(1, 64), PAPER_DEFAULTS.filters)
    .option('--stride <cells>', "S, the convolution's step", integerFrom(1, 8), PAPER_DEFAULTS.stride);
}

export function addExamples(command: Command, ...examples: string[]): void {
  command.addHelpText('after', `\nExamples:\n${examples.map((example) => `  ${example}`).join('\n')}`);
}
