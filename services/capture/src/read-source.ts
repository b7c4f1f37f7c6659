import { namingFile } from '@flowsieve/errors';
import type { CaptureFlows, FlowReport } from '@flowsieve/flows';
import type { Publisher } from '@flowsieve/probe';
import type { Host } from '@flowsieve/runtime';
import type { LocalUses } from './local-uses.ts';
import type { Source } from './source.ts';
import { exposeTracker } from './tracker-metrics.ts';

interface Reading {
  source: Source;
  loop: boolean;
  flows: CaptureFlows;
  uses: LocalUses | undefined;
  publisher: Publisher | undefined;
}

/** Reads until the source ends and all is delivered, or until the service stops. */
export async function readSource({ source, loop, flows, uses, publisher }: Reading, host: Host): Promise<void> {
  const { stopping, log } = host;
  const addPass = exposeTracker(flows, source, host.metrics);
  const made = host.metrics.counter('capture_reports_total', 'Early, periodic and final reports');
  // Flows that are cut short would take the numbers of the whole ones that the next reading of the file reports.
  const isCutShort = (): boolean => source.kind === 'file' && stopping.aborted;
  const onReports = async (reports: FlowReport[]): Promise<void> => {
    if (isCutShort()) return;
    made.inc(reports.length);
    uses?.take(reports);
    await publisher?.publish(reports);
  };

  try {
    for (let isFirst = true; (isFirst || loop) && !stopping.aborted; isFirst = false) {
      const { counters, cutOffAt } = await namingFile(source.name, async () => {
        const { boot, bytes } = await source.open();
        publisher?.begin(boot);
        return flows.read(bytes, onReports);
      });
      addPass(counters);
      if (cutOffAt !== undefined && !isCutShort()) host.warn('the capture ends inside a packet', { cutOffAt });
      if (!loop) log.info({ source: source.name, frames: counters.frames, flows: counters.flows }, 'stopped reading');
    }
  } catch (error) {
    // A capture that was stopped before its header is not a bad one.
    if (!stopping.aborted) throw error;
  }
  await publisher?.flush(stopping);
  if (isCutShort()) log.warn('stopped before all was delivered; reading the file again counts nothing twice');
}
