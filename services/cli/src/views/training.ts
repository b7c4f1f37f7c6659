import { percent, textTable } from '@flowsieve/export';
import type { ModelSet } from '@flowsieve/models';
import type { Evaluation, Figures } from '@flowsieve/training';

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

/** With `old`, each cell reads "old → new", and each service gets a row. */
export function heldOutText(trained: Evaluation, old?: Evaluation): string {
  const sets = old ? [old, trained] : [trained];
  const rowOf = (name: string, pick: (evaluation: Evaluation) => Figures): (string | number)[] => {
    const shares = sets.map(pick).map(({ by_flows, top1 }) => [by_flows.right, by_flows.wrong, by_flows.unknown, top1]);
    const cells = shares[0].map((_, column) => shares.map((own) => percent(own[column]).padStart(6)).join(' →'));
    return [name, pick(trained).flows, ...cells];
  };
  const rows = [
    rowOf('service', ({ service }) => service),
    ...Object.keys(old?.service.labels ?? {}).map((id) => rowOf(`  ${id}`, ({ service }) => service.labels[id])),
    rowOf('application', ({ application }) => application),
  ];
  const title = `HELD OUT, NO RULES${old ? ', OLD → NEW' : ''}`;
  return `\n${textTable([[title, 'FLOWS', 'RIGHT', 'WRONG', 'UNKNOWN', 'TOP-1'], ...rows], 'l')}`;
}
