import type { Command } from 'commander';
import type { ExplainOptions } from '../commands/explain.ts';
import { addExamples, addLabellingOptions, formatOption, integerFrom } from '../options.ts';

export function defineExplain(program: Command): void {
  const command = program
    .command('explain')
    .description("say why a flow got its label: the rule, or each level's probabilities")
    .argument('<capture>', 'a pcap or pcapng file; - is standard input')
    .argument('[term...]', 'an address, prefix, port, protocol, label, basis, or part of a name; all must match')
    .addOption(formatOption(['text', 'json']))
    .option('-n, --limit <count>', 'how many of the matching flows, largest first', integerFrom(1, 10_000), 3)
    .action(async (path: string, terms: string[], options: ExplainOptions) =>
      (await import('../commands/explain.ts')).explain(path, terms, options),
    );
  addLabellingOptions(command);
  addExamples(
    command,
    'flowsieve explain home.pcap netflix',
    'flowsieve explain home.pcap 192.168.1.20:51234 --format json',
    'flowsieve explain home.pcap unknown --limit 10',
  );
}
