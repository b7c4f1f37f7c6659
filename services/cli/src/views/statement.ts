import { byteSize } from '@flowsieve/export';
import type { GetStatementResponse as Statement, ProbeLoss, UsageRow } from '@flowsieve/proto/usage';
import { asRecords, type Column, formatRows } from './rows.ts';
import { bothWays, describePeriod, EXACT_COLUMNS, sizeOrNone, usageColumns } from './usage.ts';

export const LOSS_COLUMNS: Column<ProbeLoss>[] = [
  { name: 'probe', isText: true, value: ({ probe }) => probe },
  { name: 'scope', isText: true, value: ({ scope }) => scope },
  { name: 'dropped_packets', value: ({ droppedPackets }) => droppedPackets },
  { name: 'dropped_reports', value: ({ droppedReports }) => droppedReports },
  { name: 'dropped_bytes', value: ({ droppedBytes }) => droppedBytes },
  { name: 'missing_reports', value: ({ missingReports }) => missingReports },
];

const SECTIONS = [
  { evidence: 'proved', title: 'Proved by a rule' },
  { evidence: 'estimated', title: 'Estimated, and possibly wrong' },
  { evidence: 'unknown', title: 'Not classified' },
] as const;

export function statementText(statement: Statement): string {
  const { subscriber, period, services, applications, total } = statement;
  const lines: { name: string; up: number; down: number }[] = [];
  const sum = { name: 'Total', up: 0, down: 0 };
  for (const { evidence, title } of SECTIONS) {
    const volume = total?.[evidence];
    if (!volume || bothWays(volume) === 0) continue;
    lines.push({ name: title, ...volume });
    sum.up += volume.up;
    sum.down += volume.down;
    const largestFirst = (rows: UsageRow[]): UsageRow[] =>
      rows
        .filter((row) => bothWays(row[evidence]) > 0)
        .sort((one, other) => bothWays(other[evidence]) - bothWays(one[evidence]));
    for (const row of largestFirst(services.filter(({ service }) => service))) {
      lines.push({ name: `  ${row.service}`, up: 0, down: 0, ...row[evidence] });
      // A model's guess at the application of a proved service must not stand among the proofs.
      if (evidence !== 'proved') continue;
      for (const part of largestFirst(
        applications.filter(({ service, application }) => service === row.service && application),
      )) {
        lines.push({ name: `    ${part.application}`, up: 0, down: 0, ...part.proved });
      }
    }
  }
  const columns: Column<(typeof lines)[number]>[] = [
    { name: '', isText: true, value: ({ name }) => name },
    { name: 'up', value: ({ up }) => sizeOrNone(up) },
    { name: 'down', value: ({ down }) => sizeOrNone(down) },
    { name: 'both', value: ({ up, down }) => byteSize(up + down) },
  ];
  const notes = caveats(statement)
    .map((caveat) => `Note: ${caveat}.\n`)
    .join('');
  return `Usage of ${subscriber}, ${describePeriod(period)}\n\n${formatRows([...lines, sum], columns, 'table')}${notes && `\n${notes}`}`;
}

/** One row for each service, so that the columns add up to the total. */
export function statementCsv(statement: Statement): string {
  const { subscriber, period, services } = statement;
  const heading = { subscriber, from: period?.from, before: period?.before, time_zone: period?.timeZone };
  const constants = Object.entries(heading).map(([name, value]) => ({ name, value: () => value ?? null }));
  return formatRows(services, [...constants, ...usageColumns(['service'], 'csv')], 'csv');
}

export function statementJson({ total, services, applications, losses, optOut }: Statement): object {
  return {
    total: total && asRecords([total], EXACT_COLUMNS)[0],
    services: asRecords(services, usageColumns(['service'], 'json')),
    applications: asRecords(applications, usageColumns(['application'], 'json')),
    losses: asRecords(losses, LOSS_COLUMNS),
    withheld: optOut ? { until: optOut.until ?? null } : null,
  };
}

/** Why the true usage may be higher. */
export function caveats({ losses, optOut }: Statement): string[] {
  const lost = losses.map(({ probe, droppedPackets, droppedReports, droppedBytes, missingReports }) => {
    const parts = [
      droppedPackets > 0 && `missed ${droppedPackets} packets`,
      droppedReports > 0 && `dropped ${droppedReports} reports that counted ${byteSize(droppedBytes)}`,
      missingReports > 0 && `has ${missingReports} reports that did not arrive`,
    ];
    return `over all its subscribers, the probe ${probe} ${parts.filter(Boolean).join(', and ')}`;
  });
  if (!optOut) return lost;
  const withheld = optOut.until
    ? `traffic before ${optOut.until.toISOString()} may have been withheld or erased`
    : 'the subscriber has opted out, so later traffic is not counted';
  return [withheld, ...lost];
}
