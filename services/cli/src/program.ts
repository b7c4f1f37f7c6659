import { FLOW_FORMATS } from '@flowsieve/export';
import { DEFAULT_MAX_FLOWS } from '@flowsieve/flows';
import { BACKEND_CHOICES, type BackendChoice } from '@flowsieve/models';
import { Command, InvalidArgumentError, Option } from 'commander';
import manifest from '../package.json' with { type: 'json' };
import { classify } from './commands/classify.ts';

/** Keeps every column of the flow table under 2 GB. */
const MAX_FLOWS_LIMIT = 10_000_000;

function integerFrom(least: number, most: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Expected a whole number from ${least} to ${most}.`);
  };
}

function formatOption(formats: readonly string[]): Option {
  return new Option('-f, --format <format>', 'output format').choices(formats).default(formats[0]);
}

function backendOption(fallback: BackendChoice): Option {
  return new Option('--backend <name>', 'TensorFlow.js backend').choices(BACKEND_CHOICES).default(fallback);
}

function withCaptureOptions(command: Command): Command {
  return command
    .option('--catalog <file>', 'services, applications and rules, in place of the built-in catalog')
    .option(
      '--home <prefixes>',
      "the home side's public prefixes, comma-separated; private ranges always count",
      (text, earlier: string[] | undefined) => [...(earlier ?? []), ...text.split(',')],
    );
}

function withLabellingOptions(command: Command): Command {
  return withCaptureOptions(command)
    .option('--models <dir>', 'a model set from `flowsieve train`, in place of the built-in one')
    .option('--model-only', 'use no rules')
    .option('--hide-names', 'read no DNS answer, server name or HTTP host, as if all were encrypted')
    .addOption(backendOption('wasm'));
}

function examples(...commands: string[]): string {
  return `\nExamples:\n${commands.map((command) => `  ${command}`).join('\n')}`;
}

export function createProgram(): Command {
  const program = new Command('flowsieve').description(manifest.description).version(manifest.version).exitOverride();

  withLabellingOptions(
    program
      .command('classify')
      .description('label the flows in captures by service and application')
      .argument('<capture...>', 'pcap or pcapng files, plain or gzipped; - is standard input')
      .addOption(formatOption(FLOW_FORMATS)),
  )
    .option('--max-flows <count>', 'flows tracked at once', integerFrom(1, MAX_FLOWS_LIMIT), DEFAULT_MAX_FLOWS)
    .addHelpText(
      'after',
      examples(
        'flowsieve classify home.pcap',
        'flowsieve classify --format csv monday.pcapng tuesday.pcap.gz > flows.csv',
        'tcpdump -i eth0 -c 100000 -w - | flowsieve classify --format ndjson -',
      ),
    )
    .action(classify);

  return program;
}
