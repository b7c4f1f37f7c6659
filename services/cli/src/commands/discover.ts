import { FlowsieveError } from '@flowsieve/errors';
import { discoveryPage } from '@flowsieve/html-report';
import type { Command } from 'commander';
import { type AcceptOptions, readAcceptance } from '../discovery/acceptance.ts';
import { acceptAtTrainer, listAtTrainer, type TrainerAddresses } from '../discovery/at-trainer.ts';
import { acceptInCaptures, type GroupingOptions, listInCaptures } from '../discovery/in-captures.ts';
import type { ListOptions } from '../listing.ts';
import { refuseOptions } from '../refuse-options.ts';
import type { ReportOptions } from '../report-option.ts';
import { print, printJson } from '../terminal.ts';
import { discoveryText } from '../views/discovery.ts';
import { sourceNames, writeReport } from '../write-report.ts';

export interface DiscoverOptions extends GroupingOptions, TrainerAddresses, AcceptOptions, ListOptions, ReportOptions {
  out?: string;
}

const FOR_CAPTURES = ['out', 'samples', 'models', 'modelOnly', 'hideNames', 'catalog', 'home', 'backend', 'seed'];
const FOR_TRAINER = ['server', 'tokenFile', 'caFile', 'catalogServer'];

export async function discover(paths: string[], options: DiscoverOptions, command: Command): Promise<void> {
  const isLocal = paths.length > 0;
  const acceptance = readAcceptance(options);
  refuseOptions(
    command,
    isLocal ? FOR_TRAINER : FOR_CAPTURES,
    isLocal ? 'captures' : 'a running trainer: name captures too',
  );
  if (acceptance) {
    refuseOptions(command, ['format', 'report'], '--accept');
    if (!isLocal) return acceptAtTrainer(acceptance, options);
    if (options.out === undefined) throw new FlowsieveError('bad-usage', '--accept with captures needs --out');
    return acceptInCaptures(paths, acceptance, options.out, options);
  }
  refuseOptions(command, ['as', 'domains', 'out', 'samples', 'catalogServer'], 'a list: give --accept too');
  const discovery = await (isLocal ? listInCaptures(paths, options) : listAtTrainer(options));
  await (options.format === 'json' ? printJson(discovery) : print(discoveryText(discovery)));
  if (options.report !== undefined)
    await writeReport(options.report, discoveryPage(discovery, isLocal ? sourceNames(paths) : options.server));
}
