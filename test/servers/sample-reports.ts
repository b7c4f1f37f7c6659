import { createReadStream } from 'node:fs';
import { RuleSet } from '@flowsieve/catalog';
import { CaptureFlows, type FlowReport } from '@flowsieve/flows';
import { streamSource } from '@flowsieve/packets';
import type { ProbeState } from '@flowsieve/reports';
import { BUILT_IN } from './catalog.ts';

/** What a probe reports of the sample capture. With names hidden, the models have to label it. */
export async function sampleReports(hideNames = false, sampleShare = 0): Promise<FlowReport[]> {
  const rules = new RuleSet(await BUILT_IN.catalog());
  const flows = new CaptureFlows({
    rules,
    hideNames,
    sampleShare,
    schedule: { intervalSeconds: 5 },
    measureQuality: true,
  });
  const reports: FlowReport[] = [];
  const sample = createReadStream(new URL('../../examples/home.pcap', import.meta.url));
  await flows.read(streamSource(sample), (some) => void reports.push(...some));
  return reports;
}

export function bootState(boot: string): ProbeState {
  return { boot, catalogRevision: 1, modelVersion: 1, droppedPackets: 0, droppedReports: 0, droppedBytes: 0 };
}
