import { percent, textTable } from '@flowsieve/export';
import type { ModelSet } from '@flowsieve/models';
import type { Evaluation } from '@flowsieve/training';

export function modelSetText({ service, applications }: ModelSet): string {
  const rows = service.labels
    .filter((label) => label !== null)
    .map((id) => [
      id,
      applications
        .get(id)
        ?.labels.filter((label) => label !== null)
        .join(', ') ?? '-',
    ]);
  return textTable([['SERVICE', 'APPLICATIONS'], ...rows], 'll');
}

export function heldOutText({ service, application }: Evaluation): string {
  const rows = Object.entries({ service, application }).map(([level, { flows, by_flows, top1 }]) => [
    level,
    flows,
    ...[by_flows.right, by_flows.wrong, by_flows.unknown, top1].map((share) => percent(share)),
  ]);
  return `\n${textTable([['HELD OUT, NO RULES', 'FLOWS', 'RIGHT', 'WRONG', 'UNKNOWN', 'TOP-1'], ...rows], 'l')}`;
}
