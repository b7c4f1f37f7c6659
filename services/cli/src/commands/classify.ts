import { FlowsieveError } from '@flowsieve/errors';
import { createFlowPrinter, type FlowFormat } from '@flowsieve/export';
import { CaptureFlows, CapturePackets } from '@flowsieve/flows';
import { Traffic, trafficPage } from '@flowsieve/html-report';
import { Labeller } from '@flowsieve/models';
import { forEachCapture, type ReadCapture } from '../capture-inputs.ts';
import { type ExportOptions, openExports } from '../flow-exports.ts';
import { loadLabelling } from '../labelling.ts';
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
  nameSensitive?: boolean;
}

export async function classify(paths: string[], options: ClassifyOptions): Promise<void> {
  const { catalog, models, backend, trackerOptions } = await loadLabelling(options);
  if (options.packets && models.representation !== 'bytes') {
    throw new FlowsieveError('bad-usage', '--packets needs --models from `flowsieve train --representation bytes`');
  }
  const labeller = new Labeller(backend, models, catalog);
  const exports = await openExports(options, catalog);
  const traffic = options.report === undefined ? undefined : new Traffic(options.nameSensitive ?? false);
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
        live: options.interface !== undefined,
        maxFlows: options.maxFlows,
      });
  const printer = createFlowPrinter(options.format, options.quality);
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
    const summary = await reader.read(source, async (reports) => {
      const flows = labeller.label(reports);
      flowCount += flows.length;
      traffic?.add(flows);
      await exports?.send(flows);
      await print(printer.add(name, flows));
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

  await print(printer.finish());
  if (options.format === 'table' && leftOut.duplicates + leftOut.notIp > 0) {
    await print(`Frames left out: ${leftOut.duplicates} duplicate, ${leftOut.notIp} not IP.\n`);
  }
  if (traffic && options.report !== undefined) {
    await writeReport(options.report, trafficPage(traffic, options.interface ?? sourceNames(paths), problems));
  }
}
