import { FlowsieveError } from '@flowsieve/errors';
import { Explainer, ExplainingRuleSet, flowFilter } from '@flowsieve/explain';
import { createFlowPrinter } from '@flowsieve/export';
import { CaptureFlows } from '@flowsieve/flows';
import { type LabelledFlow, Labeller } from '@flowsieve/models';
import type { Flow } from '../api.ts';
import { forEachCapture } from '../capture-inputs.ts';
import { loadLabelling } from '../labelling.ts';
import type { LabellingOptions } from '../options.ts';
import { Progress } from '../progress.ts';
import { withCleanStop } from '../stop.ts';
import { note, print, printJson } from '../terminal.ts';
import { explanationText } from '../views/explanation.ts';

export interface ExplainOptions extends LabellingOptions {
  format: 'text' | 'json';
  limit: number;
}

const bytesOf = ({ report }: LabelledFlow): number => report.bytesUp + report.bytesDown;

export function explain(path: string, terms: string[], options: ExplainOptions): Promise<void> {
  return withCleanStop(async () => {
    const { catalog, models, backend, trackerOptions } = await loadLabelling(options);
    const rules = trackerOptions.rules && new ExplainingRuleSet(catalog);
    const reader = new CaptureFlows({ ...trackerOptions, rules });
    const labeller = new Labeller(backend, models, catalog);
    const isWanted = flowFilter(terms);
    let largest: LabelledFlow[] = [];
    let matches = 0;
    const goodCaptures = await forEachCapture([path], new Progress(), (_, source) =>
      reader.read(source, (reports) => {
        const wanted = labeller.label(reports).filter(isWanted);
        matches += wanted.length;
        largest = [...largest, ...wanted].sort((a, b) => bytesOf(b) - bytesOf(a)).slice(0, options.limit);
      }),
    );
    if (matches === 0) {
      if (goodCaptures === 0) return;
      throw new FlowsieveError(
        'bad-input',
        `${path}: no flow${terms.length > 0 ? ` matches ${terms.join(' and ')}` : 's'}`,
      );
    }

    const explainer = new Explainer(backend, models, rules);
    const printer = createFlowPrinter('ndjson');
    const results = largest.map((flow) => ({
      flow: JSON.parse(printer.add(path, [flow]).toString()) as Flow,
      ...explainer.explain(flow),
    }));
    await (options.format === 'json'
      ? printJson(results)
      : print(results.map((each) => explanationText(each.flow, each)).join('\n')));
    if (matches > results.length)
      note(`these are the largest ${results.length} of ${matches}; add a term, or raise --limit`);
  });
}
