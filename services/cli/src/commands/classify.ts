import { RuleSet } from '@flowsieve/catalog';
import { createFlowPrinter, type FlowFormat } from '@flowsieve/export';
import { CaptureFlows } from '@flowsieve/flows';
import { type BackendChoice, Labeller, loadBackend, trackerOptionsFor } from '@flowsieve/models';
import { loadCatalog, loadModels } from '../built-in.ts';
import { forEachCapture } from '../capture-inputs.ts';
import { Progress } from '../progress.ts';
import { note, print } from '../terminal.ts';

/** Options of every command that labels flows. */
export interface LabellingOptions {
  catalog?: string;
  models?: string;
  backend: BackendChoice;
  modelOnly?: boolean;
  hideNames?: boolean;
  home?: string[];
}

export interface ClassifyOptions extends LabellingOptions {
  format: FlowFormat;
  maxFlows: number;
}

export async function classify(paths: string[], options: ClassifyOptions): Promise<void> {
  const catalog = await loadCatalog(options.catalog);
  const models = await loadModels(options.models);
  const labeller = new Labeller(await loadBackend(options.backend), models, catalog);
  const flows = new CaptureFlows({
    ...trackerOptionsFor(models.representation),
    rules: options.modelOnly ? undefined : new RuleSet(catalog),
    hideNames: options.hideNames,
    homeNetworks: options.home,
    maxFlows: options.maxFlows,
  });
  const printer = createFlowPrinter(options.format);
  // Rows on the same terminal would tear the bar, and show progress anyway.
  const progress = new Progress(options.format === 'table' || !process.stdout.isTTY);

  let flowCount = 0;
  const goodCaptures = await forEachCapture(paths, progress, async (path, source) => {
    const summary = await flows.read(source, (reports) => {
      flowCount += reports.length;
      return print(printer.add(path, labeller.label(reports)));
    });
    const { evictions } = summary.counters;
    if (evictions > 0) {
      progress.clear();
      note(`${path}: warning: ${evictions} flows were ended early to stay within --max-flows ${options.maxFlows}`);
    }
    return summary;
  });
  if (goodCaptures > 0 || flowCount > 0) await print(printer.finish());
}
