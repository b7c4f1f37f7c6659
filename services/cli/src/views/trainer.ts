import { percent, textTable } from '@flowsieve/export';
import type { GetTrainerResponse, TrainingRun } from '@flowsieve/proto/trainer';

const SHOWN_RUNS = 10;

export function trainerText({ labels, unknownFlows, progress, runs }: GetTrainerResponse): string {
  const rows = labels.map(({ label, flows, subscribers }) => [label, flows, subscribers]);
  return [
    textTable([['SAMPLE', 'FLOWS', 'SUBSCRIBERS'], ...rows, ['unknown', unknownFlows, '']], 'l'),
    runs.length > 0 ? runsText(runs.slice(0, SHOWN_RUNS)) : 'No run yet.\n',
    ...(progress ? [`At work: ${progress.step}, ${percent(progress.fraction, 0)}\n`] : []),
  ].join('\n');
}

export function runsText(runs: readonly TrainingRun[]): string {
  const rows = runs.map(({ startedAt, trigger, outcome, oldVersion, newVersion, oldScore, newScore, reason }) => [
    startedAt?.toISOString().replace(/\.\d+/, '') ?? '',
    trigger,
    outcome,
    [oldVersion, newVersion].filter(Boolean).join(' → '),
    oldScore?.flows ?? '',
    ...(['right', 'wrong'] as const).map((share) =>
      oldScore && newScore ? `${percent(oldScore[share])} → ${percent(newScore[share])}` : '',
    ),
    reason,
  ]);
  return textTable(
    [['RUN', 'TRIGGER', 'OUTCOME', 'VERSION', 'HELD OUT', 'RIGHT', 'WRONG', 'WHY'], ...rows],
    'llllrrrl',
  );
}
