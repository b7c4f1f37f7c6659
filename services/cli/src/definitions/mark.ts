import type { Command } from 'commander';
import { addExamples, addLabellingOptions, type LabellingOptions } from '../options.ts';

export function defineMark(program: Command): void {
  const command = program
    .command('mark')
    .description("copy a capture, with each flow's DSCP set for its service")
    .argument('<in>', 'a pcap or pcapng file, plain or gzipped; - is standard input')
    .argument('<out>', 'the copy, in the same format; gzipped if it ends in .gz; - is standard output')
    .action(async (input: string, output: string, options: LabellingOptions) => {
      await (await import('../commands/mark.ts')).mark(input, output, options);
    });
  addLabellingOptions(command);
  addExamples(
    command,
    'flowsieve mark home.pcap marked.pcap',
    'flowsieve mark monday.pcapng.gz - | tshark -r - -Y "ip.dsfield.dscp == 34"',
  );
}
