import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Catalog } from '@flowsieve/catalog';
import { checkCatalog, documentOf } from '@flowsieve/catalog/document';
import { formatCatalog } from '@flowsieve/catalog/write';
import { discover, type Discovery, type Grouping, isUnknown } from '@flowsieve/discovery';
import { FlowsieveError, namingFile } from '@flowsieve/errors';
import { CaptureFlows, type FlowReport, type ReportReader } from '@flowsieve/flows';
import { Labeller } from '@flowsieve/models';
import {
  type Example,
  findUnlabelledCaptures,
  Random,
  readExamples,
  Reservoir,
  TRAINING_TRACKER_OPTIONS,
} from '@flowsieve/training';
import { showReading } from '../labelled-inputs.ts';
import { type Labelling, loadLabelling } from '../labelling.ts';
import { MAX_FLOWS_PER_APPLICATION, trainInto, trainOnShapes } from '../model-training.ts';
import type { LabellingOptions } from '../options.ts';
import { Progress } from '../progress.ts';
import { note } from '../terminal.ts';
import { type Acceptance, refuseDomains } from './acceptance.ts';

export interface GroupingOptions extends LabellingOptions {
  seed: number;
  samples?: number;
}

const MAX_UNKNOWN_FLOWS = 50_000;
const CATALOG_FILE = 'catalog.yaml';

export async function listInCaptures(paths: string[], options: GroupingOptions): Promise<Discovery> {
  return (await findGroups(paths, await loadLabelling(options), options.seed, 0)).discovery;
}

/** Finds the same groups again, and trains on the accepted one beside the flows that the rules label. */
export async function acceptInCaptures(
  paths: string[],
  acceptance: Acceptance,
  out: string,
  options: GroupingOptions,
): Promise<void> {
  const labelling = await loadLabelling(options);
  const { group, service, application } = acceptance;
  const catalog = withEntry(labelling.catalog, acceptance);
  const job = { backend: labelling.backend, catalog, progress: new Progress(), options };
  await trainInto(out, job, async () => {
    const { members, unknown, ruled } = await findGroups(paths, labelling, options.seed, MAX_FLOWS_PER_APPLICATION);
    const reports = new Set(members.get(group)?.map((row) => unknown[row]));
    if (reports.size === 0)
      throw new FlowsieveError('not-found', `there is no group ${group}: give the captures and options that listed it`);
    const accepted = [...reports].map((report) => ({ service, application, capture: group, source: group, report }));
    return trainOnShapes(job, [...ruled.filter(({ report }) => !reports.has(report)), ...accepted], labelling.models);
  });
  const path = join(out, CATALOG_FILE);
  await namingFile(path, () => writeFile(path, formatCatalog(catalog)));
  note(`to use them: flowsieve classify CAPTURE --models ${out} --catalog ${path}`);
}

async function findGroups(
  paths: string[],
  { backend, models, catalog, trackerOptions }: Labelling,
  seed: number,
  ruledPerApplication: number,
): Promise<Grouping & { unknown: FlowReport[]; ruled: Example[] }> {
  const progress = new Progress();
  const random = new Random(seed);
  const unknown = new Reservoir<FlowReport>(MAX_UNKNOWN_FLOWS, random);
  const labeller = new Labeller(backend, models, catalog);
  const flows = new CaptureFlows({ ...trackerOptions, ...TRAINING_TRACKER_OPTIONS });
  const reader: ReportReader = {
    read: (source, onReports) =>
      flows.read(source, (reports) => {
        for (const flow of labeller.label(reports)) if (isUnknown(flow)) unknown.add(flow.report);
        return onReports(reports);
      }),
  };
  const captures = await findUnlabelledCaptures(paths);
  const { examples } = await readExamples(captures, reader, showReading(progress), ruledPerApplication);
  if (unknown.seen > MAX_UNKNOWN_FLOWS)
    note(`the figures are for a sample of ${MAX_UNKNOWN_FLOWS} out of ${unknown.seen} unknown flows`);
  const grouping = await discover(backend, models, unknown.kept, random, (fraction) => {
    progress.update(fraction, 'grouping');
  }).finally(progress.clear);
  return { ...grouping, unknown: unknown.kept, ruled: examples };
}

function withEntry(catalog: Catalog, acceptance: Acceptance): Catalog {
  const { service, application, domains } = acceptance;
  if (catalog.applications.some((each) => each.service === service && each.id === application)) {
    refuseDomains(acceptance);
    return catalog;
  }
  if (!catalog.services.some(({ id }) => id === service)) {
    const remedy = 'give it a class and a DSCP in a catalog file, and name that with --catalog';
    throw new FlowsieveError('not-found', `the catalog has no service ${service}: ${remedy}`);
  }
  const document = documentOf(catalog) as { applications: Record<string, object> };
  document.applications[`${service}/${application}`] = { name: application, domains };
  return checkCatalog(document);
}
