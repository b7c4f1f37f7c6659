import type { Catalog } from '@flowsieve/catalog';
import { FlowsieveError } from '@flowsieve/errors';
import { findLabelledCaptures, type LabelledCapture, type ReadingListener } from '@flowsieve/training';
import type { Progress } from './progress.ts';
import { note } from './terminal.ts';

/** For scoring, where labels from our own rules would prove nothing. */
export async function findCapturesWithLabels(folder: string, catalog: Catalog): Promise<LabelledCapture[]> {
  const captures = await findLabelledCaptures([folder], catalog);
  if (captures.some(({ labelling }) => labelling.kind === 'rules')) {
    throw new FlowsieveError(
      'bad-input',
      `${folder}: expected a folder with a labels.csv or service/application/ folders`,
    );
  }
  return captures;
}

export function showReading(progress: Progress): ReadingListener {
  return {
    onCapture(done, total) {
      progress.update(done / total, 'reading');
      if (done === total) progress.clear();
    },
    onWarning(message) {
      progress.clear();
      note(message);
    },
  };
}
