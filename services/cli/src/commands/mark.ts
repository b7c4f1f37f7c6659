import { namingFile } from '@flowsieve/errors';
import { CaptureMarker, Journal, type MarkCounts } from '@flowsieve/marking';
import { Classifier, ServiceStage } from '@flowsieve/models';
import type { ByteSource } from '@flowsieve/packets';
import { loadLabelling } from '../labelling.ts';
import { openInput } from '../mark/input.ts';
import { prepareOutput } from '../mark/output.ts';
import { openScratchFile } from '../mark/scratch-file.ts';
import type { LabellingOptions } from '../options.ts';
import { Progress } from '../progress.ts';
import { note } from '../terminal.ts';

export async function mark(inPath: string, outPath: string, options: LabellingOptions): Promise<void> {
  const inName = inPath === '-' ? 'standard input' : inPath;
  const outName = outPath === '-' ? 'standard output' : outPath;
  const { catalog, models, backend, trackerOptions } = await loadLabelling(options);
  const stage = new ServiceStage(new Classifier(backend, models.representation, models.service), catalog);
  const input = await namingFile(inName, () => openInput(inPath));
  const scratch = await openScratchFile();
  const progress = new Progress();
  const pass = (before: number, step: string): ByteSource =>
    input.source((fraction) => {
      progress.update((before + fraction) / 2, step);
    });
  try {
    const output = await namingFile(outName, () => prepareOutput(outPath, input.stats));
    const marker = new CaptureMarker(new Journal(scratch.fd));
    const { cutOffAt } = await namingFile(inName, () =>
      marker.label(pass(0, 'labelling'), trackerOptions, (reports) => stage.label(reports)),
    );
    const counts = await namingFile(outName, () => output((write) => marker.copy(pass(1, 'marking'), write)));
    progress.clear();
    if (cutOffAt !== undefined) note(`${inName}: warning: cut off at byte ${cutOffAt}; the rest is copied as it is`);
    summarise(counts);
  } finally {
    progress.clear();
    await Promise.all([input.close(), scratch.close()]);
  }
}

function summarise({ byDscp, unknown, changed, bulk, inChecksummedTunnel }: MarkCounts): void {
  const shares = byDscp.flatMap((packets, dscp) => (packets > 0 ? [`${packets} with DSCP ${dscp}`] : []));
  note(
    `changed ${changed} packets; the copy has ${[...shares, `${unknown} of unknown flows as they were`].join(', ')}`,
  );
  if (bulk > 0) note(`${bulk} packets of bulk transfers got DSCP 0 in place of a priority class`);
  if (inChecksummedTunnel > 0) {
    note(`warning: ${inChecksummedTunnel} IPv6 packets are not marked, because their tunnel's checksum covers them`);
  }
}
