import { FLOW_FORMATS } from '@flowsieve/export';
import { DEFAULT_MAX_FLOWS } from '@flowsieve/flows';
import type { Command } from 'commander';
import { classify } from '../commands/classify.ts';
import { addExportOptions } from '../flow-exports.ts';
import { addExamples, addLabellingOptions, choiceOption, integerFrom } from '../options.ts';

/** Keeps each array of the flow table under 4 GB, the most that Node 20 allows. */
const MAX_FLOWS_LIMIT = 5_000_000;

export function defineClassify(program: Command): void {
  const command = program
    .command('classify')
    .description('label the flows in captures by service and application')
    .argument('<capture...>', 'pcap or pcapng files, plain or gzipped; - is standard input')
    .addOption(choiceOption('-f, --format <format>', 'a summary, or a row for each flow', FLOW_FORMATS))
    .option('--packets', "label each packet on its own; needs --models in the paper's form")
    .option('--max-flows <count>', 'flows tracked at once', integerFrom(1, MAX_FLOWS_LIMIT), DEFAULT_MAX_FLOWS)
    .action(classify);
  addLabellingOptions(command);
  addExportOptions(command);
  addExamples(
    command,
    'flowsieve classify home.pcap',
    'flowsieve classify --format csv monday.pcapng tuesday.pcap.gz > flows.csv',
    'tcpdump -i eth0 -c 100000 -w - | flowsieve classify --format ndjson -',
  );
}
