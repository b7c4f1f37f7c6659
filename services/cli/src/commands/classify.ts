import { FlowsieveError } from '@flowsieve/errors';
import { createFlowPrinter, type FlowFormat } from '@flowsieve/export';
import { CaptureFlows, CapturePackets } from '@flowsieve/flows';
import { Labeller } from '@flowsieve/models';
import { forEachCapture } from '../capture-inputs.ts';
import { type ExportOptions, openExports } from '../flow-exports.ts';
import { loadLabelling } from '../labelling.ts';
import type { LabellingOptions } from '../options.ts';
import { Progress } from '../progress.ts';
import { note, print } from '../terminal.ts';

interface ClassifyOptions extends LabellingOptions, ExportOptions {
  format: FlowFormat;
  packets?: boolean;
  maxFlows: number;
}

export async function classify(paths: string[], options: ClassifyOptions): Promise<void> {
  const { catalog, models, backend, trackerOptions } = await loadLabelling(options);
  if (options.packets && models.representation !== 'bytes') {
    throw new FlowsieveError('bad-usage', '--packets needs --models from `flowsieve train --representation bytes`');
  }
  const labeller = new Labeller(backend, models, catalog);
  const exports = await openExports(options, catalog);
  const reader = options.packets
    ? new CapturePackets()
    : new CaptureFlows({ ...trackerOptions, ...exports?.trackerOptions, maxFlows: options.maxFlows });
  const printer = createFlowPrinter(options.format);
  // Rows on the same terminal would tear the bar, and show progress anyway.
  const progress = new Progress(options.format === 'table' || !process.stdout.isTTY);

  let flowCount = 0;
  const leftOut = { duplicates: 0, notIp: 0 };
  const goodCaptures = await forEachCapture(paths, progress, async (path, source) => {
    const summary = await reader.read(source, async (reports) => {
      const flows = labeller.label(reports);
      flowCount += flows.length;
      await exports?.send(flows);
      await print(printer.add(path, flows));
    });
    const { evictions, duplicates, notIp } = summary.counters;
    leftOut.duplicates += duplicates;
    leftOut.notIp += notIp;
    if (evictions > 0) {
      progress.clear();
      note(`${path}: warning: ${evictions} flows were ended early to stay within --max-flows ${options.maxFlows}`);
    }
    return summary;
  });
  await exports?.close();
  if (goodCaptures > 0 || flowCount > 0) await print(printer.finish());
  if (options.format === 'table' && leftOut.duplicates + leftOut.notIp > 0) {
    await print(`Frames left out: ${leftOut.duplicates} duplicate, ${leftOut.notIp} not IP.\n`);
  }
}
