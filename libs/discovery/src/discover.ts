import type { FlowReport } from '@flowsieve/flows';
import { type Backend, Classifier, type ModelSet } from '@flowsieve/models';
import { MIN_FLOWS_PER_LABEL, type OnProgress, type Random } from '@flowsieve/training';
import { findClusters } from './clusters.ts';
import { describeGroup, totalBytes } from './describe.ts';
import { embed, WIDTH } from './embedding.ts';
import type { Discovery } from './group.ts';

export interface Grouping {
  discovery: Discovery;
  /** For each group's id, the indices of its reports. */
  members: Map<string, number[]>;
}

/** Groups reports that pass `isUnknown`. A group has at least the flows that it takes to learn a label. */
export async function discover(
  backend: Backend,
  models: ModelSet,
  reports: readonly FlowReport[],
  random: Random,
  onProgress: OnProgress,
): Promise<Grouping> {
  const clusters =
    reports.length < MIN_FLOWS_PER_LABEL
      ? []
      : findClusters(backend, await embed(backend, reports, random, onProgress), WIDTH, random);
  const classifier = new Classifier(backend, models.representation, models.service);
  const found = clusters
    .filter(({ length }) => length >= MIN_FLOWS_PER_LABEL)
    .sort((a, b) => b.length - a.length)
    .map((rows) => {
      const own = rows.map((row) => reports[row]);
      const services = classifier.predict(own).map((prediction) => prediction?.label ?? null);
      return { rows, group: describeGroup(own, services) };
    });
  classifier.dispose();
  return {
    discovery: {
      unknown_flows: reports.length,
      unknown_bytes: totalBytes(reports),
      groups: found.map(({ group }) => group),
    },
    members: new Map(found.map(({ group, rows }) => [group.id, rows])),
  };
}
