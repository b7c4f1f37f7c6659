import { availableParallelism } from 'node:os';
import { FlowsieveError } from '@flowsieve/errors';
import type { FlowFormat } from '@flowsieve/export';
import { CaptureFlows, CapturePackets } from '@flowsieve/flows';
import { Traffic, trafficPage } from '@flowsieve/html-report';
import { linkNetworks } from '@flowsieve/live';
import { tuneForLongRun } from '@flowsieve/runtime/v8-settings';
import { forEachCapture, type ReadCapture, sizeOfFiles } from '../capture-inputs.ts';
import { openOutput } from '../classify/flow-output.ts';
import { openThreadedOutput } from '../classify/threaded-output.ts';
import { type ExportOptions, openExports } from '../flow-exports.ts';
import { loadKnowledge } from '../labelling.ts';
import { type LiveInputOptions, readInterface } from '../live-input.ts';
import type { LabellingOptions } from '../options.ts';
import { Progress } from '../progress.ts';
import type { ReportOptions } from '../report-option.ts';
import { stopSignal } from '../stop.ts';
import { note, print } from '../terminal.ts';
import { sourceNames, writeReport } from '../write-report.ts';

export interface ClassifyOptions extends LabellingOptions, ExportOptions, LiveInputOptions, ReportOptions {
  format: FlowFormat;
  interface?: string;
  packets?: boolean;
  quality?: boolean;
  maxFlows: number;
  threads?: number;
  nameSensitive?: boolean;
}

/** Less is read before the compiler matters. The build's code cache comes from such a run. */
const SMALL_BYTES = 4 << 20;
/** With less, a second thread takes longer to start than it saves. */
const SECOND_THREAD_BYTES = 256 << 20;

export async function classify(paths: string[], options: ClassifyOptions): Promise<void> {
  const { catalog, models, trackerOptions } = await loadKnowledge(options);
  if (options.packets && models.representation !== 'bytes') {
    throw new FlowsieveError('bad-usage', '--packets needs --models from `flowsieve train --representation bytes`');
  }
  const exports = await openExports(options, catalog);
  const traffic = options.report === undefined ? undefined : new Traffic(catalog, options.nameSensitive ?? false);
  const storedBytes = await sizeOfFiles(paths);
  const link = options.interface;
  const reader = options.packets
    ? new CapturePackets()
    : new CaptureFlows({
        ...trackerOptions,
        ...exports?.trackerOptions,
        measureQuality: options.quality,
        ...(traffic && {
          measureQuality: true,
          observers: [traffic.slices, ...(exports?.trackerOptions.observers ?? [])],
        }),
        live: link !== undefined,
        linkNetworks: link === undefined ? undefined : () => linkNetworks(link),
        stored: storedBytes !== undefined,
        maxFlows: options.maxFlows,
      });
  const settings = {
    catalog,
    models,
    backend: options.backend,
    format: options.format,
    quality: options.quality ?? false,
  };
  // Exports and the report need the labels on this thread.
  const isThreaded = !exports && !traffic && usesSecondThread(options, storedBytes);
  const output = isThreaded
    ? openThreadedOutput(settings, print)
    : await openOutput(settings, print, async (flows) => {
        traffic?.add(flows);
        await exports?.send(flows);
      });
  if ((storedBytes ?? Infinity) >= SMALL_BYTES) tuneForLongRun();
  // Rows on the same terminal would tear the bar, and show progress anyway.
  const progress = new Progress(options.format === 'table' || !process.stdout.isTTY);

  const problems: string[] = [];
  const warn = (message: string): void => {
    progress.clear();
    note(message);
    problems.push(message);
  };
  let flowCount = 0;
  const leftOut = { duplicates: 0, notIp: 0 };
  const read: ReadCapture = async (name, source) => {
    const summary = await reader.read(source, (reports) => {
      flowCount += reports.length;
      return output.add(name, reports);
    });
    const { evictions, duplicates, notIp } = summary.counters;
    leftOut.duplicates += duplicates;
    leftOut.notIp += notIp;
    if (evictions > 0) {
      warn(`${name}: warning: ${evictions} flows were ended early to stay within --max-flows ${options.maxFlows}`);
    }
    return summary;
  };

  let goodCaptures = 1;
  if (options.interface === undefined) {
    goodCaptures = await forEachCapture(paths, progress, read, (message) => problems.push(message));
    if (stopSignal.aborted) problems.unshift('Stopped before the end: this is only what had been read.');
  } else {
    const dropped = await readInterface(options.interface, options, read);
    if (dropped > 0) warn(`${options.interface}: warning: ${dropped} frames were dropped; raise --buffer-megabytes`);
  }
  await exports?.close();
  if (goodCaptures === 0 && flowCount === 0) return;

  await output.finish();
  if (options.format === 'table' && leftOut.duplicates + leftOut.notIp > 0) {
    await print(`Frames left out: ${leftOut.duplicates} duplicate, ${leftOut.notIp} not IP.\n`);
  }
  if (traffic && options.report !== undefined) {
    await writeReport(options.report, trafficPage(traffic, options.interface ?? sourceNames(paths), problems));
  }
}

/** A pipe's rows should not wait in a thread, and the native backend has threads of its own. */
function usesSecondThread({ threads, backend }: ClassifyOptions, storedBytes: number | undefined): boolean {
  if (storedBytes === undefined || backend !== 'wasm') return false;
  return threads === undefined ? storedBytes >= SECOND_THREAD_BYTES && availableParallelism() > 1 : threads > 1;
}
