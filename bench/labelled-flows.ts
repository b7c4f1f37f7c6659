import { fileURLToPath } from 'node:url';
import { readCatalog } from '@flowsieve/catalog/file';
import { CaptureFlows } from '@flowsieve/flows';
import { type Example, findLabelledCaptures, readExamples, TRAINING_TRACKER_OPTIONS } from '@flowsieve/training';

export const catalog = await readCatalog(fileURLToPath(import.meta.resolve('@flowsieve/catalog/catalog.yaml')));

export const QUIET = { onCapture: (): void => undefined, onWarning: console.error };

export async function labelledFlows(folder: string): Promise<Example[]> {
  const captures = await findLabelledCaptures([folder], catalog);
  return (await readExamples(captures, new CaptureFlows(TRAINING_TRACKER_OPTIONS), QUIET)).examples;
}
