import { FlowsieveError } from '@flowsieve/errors';
import { FLOW_FORMATS } from '@flowsieve/export';
import { DEFAULT_MAX_FLOWS, MAX_FLOWS_LIMIT } from '@flowsieve/flows';
import { DEFAULT_BUFFER_MEGABYTES, MAX_BUFFER_MEGABYTES } from '@flowsieve/live';
import { type Command, Option } from 'commander';
import { classify, type ClassifyOptions } from '../commands/classify.ts';
import { addExportOptions } from '../flow-exports.ts';
import { addExamples, addLabellingOptions, formatOption, integerFrom } from '../options.ts';
import { refuseOptions } from '../refuse-options.ts';
import { addReportOption } from '../report-option.ts';
import { withCleanStop } from '../stop.ts';

/** Three weeks. A timer of Node's holds little more. */
const MAX_DURATION_SECONDS = 1_814_400;

export function defineClassify(program: Command): void {
  const command: Command = program
    .command('classify')
    .description('label the flows in captures by service and application')
    .argument('[capture...]', 'pcap or pcapng files, plain or gzipped; - is standard input')
    .addOption(formatOption(FLOW_FORMATS, 'a summary, or a row for each flow'))
    .action((paths: string[], options: ClassifyOptions) => {
      const isLive = options.interface !== undefined;
      if (isLive === paths.length > 0) throw new FlowsieveError('bad-usage', 'give either captures or --interface');
      refuseIdleOptions(command, options);
      return withCleanStop(() => classify(paths, options), isLive);
    });
  addReportOption(command);
  addLabellingOptions(command);
  command
    .addOption(
      new Option('--quality', "measure delay, jitter, loss and throughput against each service's needs").conflicts(
        'packets',
      ),
    )
    .option('--packets', "label each packet on its own; needs --models in the paper's form")
    .option('--max-flows <count>', 'flows tracked at once', integerFrom(1, MAX_FLOWS_LIMIT), DEFAULT_MAX_FLOWS)
    .option(
      '--threads <count>',
      'with 2, files are read on one core and labelled on another (default: 2 for large files)',
      integerFrom(1, 2),
    )
    .optionsGroup('Live capture:')
    .option('-i, --interface <name>', 'read this interface in place of captures, until Ctrl-C')
    .option('--duration <seconds>', 'stop after this long', integerFrom(1, MAX_DURATION_SECONDS))
    .option(
      '--buffer-megabytes <size>',
      "the kernel's buffer; a mirror port wants 64 or more",
      integerFrom(1, MAX_BUFFER_MEGABYTES),
      DEFAULT_BUFFER_MEGABYTES,
    );
  addExportOptions(command);
  addExamples(
    command,
    'flowsieve classify home.pcap --report home.html',
    'flowsieve classify --format csv monday.pcapng tuesday.pcap.gz > flows.csv',
    'flowsieve classify --interface eth0 --duration 60',
    'ssh gateway tcpdump -i br-lan -w - | flowsieve classify --format ndjson -',
  );
}

function refuseIdleOptions(command: Command, options: ClassifyOptions): void {
  const hasCollectors = [options.ipfix, options.netflow, options.sflow].some(Boolean);
  const refuseUnless = (isUsed: unknown, keys: string[], mode: string): void => {
    if (!isUsed) refuseOptions(command, keys, mode);
  };
  refuseUnless(options.interface, ['duration', 'bufferMegabytes'], 'a run without --interface');
  refuseUnless(options.sflow, ['sflowSampling'], 'a run without --sflow');
  refuseUnless(hasCollectors, ['exportRate'], 'a run without a collector');
  refuseUnless(!options.packets, ['sflow', 'maxFlows'], '--packets');
  if (options.threads === 2)
    refuseUnless(
      !hasCollectors && !options.report && !options.interface,
      ['threads'],
      'exports, reports or live capture',
    );
}
