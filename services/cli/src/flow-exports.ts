import type { Catalog } from '@flowsieve/catalog';
import type { TrackerOptions } from '@flowsieve/flows';
import type { LabelledFlow } from '@flowsieve/models';
import type { Command } from 'commander';

export interface ExportOptions {
  ipfix?: string;
}

/** The collectors that `classify` was asked to send to. */
export interface FlowExports {
  /** What the tracker must do for them. */
  trackerOptions: TrackerOptions;
  send(flows: readonly LabelledFlow[]): Promise<void>;
  close(): Promise<void>;
}

export const addExportOptions: (command: Command) => void = () => undefined;

/** Undefined if no export was asked for. */
export const openExports: (options: ExportOptions, catalog: Catalog) => Promise<FlowExports | undefined> = () =>
  Promise.resolve(undefined);
