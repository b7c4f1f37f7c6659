import { byteSize } from '@flowsieve/export';
import type { GetStatementResponse as Statement, ProbeLoss, UsageRow, Volume } from '@flowsieve/proto/usage';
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

interface Line extends Volume {
  name: string;
}

const LINE_COLUMNS: Column<Line>[] = [
  { name: '', isText: true, value: ({ name }) => name },
  { name: 'up', value: ({ up }) => sizeOrNone(up) },
  { name: 'down', value: ({ down }) => sizeOrNone(down) },
  { name: 'both', value: ({ up, down }) => byteSize(up + down) },
];

export function statementText(statement: Statement): string {
  const { subscriber, period, services, applications, total } = statement;
  const heads = SECTIONS.map(({ evidence, title }) => ({ name: title, up: 0, down: 0, ...total?.[evidence] }));
  const lines = SECTIONS.flatMap(({ evidence }, index) => [
    heads[index],
    ...linesOf(services, 'service', evidence).flatMap((line) => [
      indented(line),
      // A model's guess at the application of a proved service must not stand among the proofs.
      ...(evidence === 'proved' ? provedApplications(line, applications).map(indented).map(indented) : []),
    ]),
  ]);
  const table = formatRows([...lines.filter(bothWays), { name: 'Total', ...sumOf(heads) }], LINE_COLUMNS, 'table');
  const notes = caveats(statement).map((caveat) => `Note: ${caveat}.\n`);
  return `Usage of ${subscriber}, ${describePeriod(period)}\n\n${table}${notes.length > 0 ? '\n' : ''}${notes.join('')}`;
}

/** The largest first. */
function linesOf(
  rows: UsageRow[],
  key: 'service' | 'application',
  evidence: (typeof SECTIONS)[number]['evidence'],
): Line[] {
  return rows
    .map((row) => ({ name: row[key], up: 0, down: 0, ...row[evidence] }))
    .filter((line) => line.name !== '' && bothWays(line) > 0)
    .sort((one, other) => bothWays(other) - bothWays(one));
}

function provedApplications(service: Line, applications: UsageRow[]): Line[] {
  const lines = linesOf(
    applications.filter((row) => row.service === service.name),
    'application',
    'proved',
  );
  const { up, down } = sumOf(lines);
  const rest = { name: '(application not proved)', up: service.up - up, down: service.down - down };
  return lines.length > 0 ? [...lines, rest] : [];
}

function indented(line: Line): Line {
  return { ...line, name: `  ${line.name}` };
}

function sumOf(volumes: Volume[]): Volume {
  return volumes.reduce((sum, { up, down }) => ({ up: sum.up + up, down: sum.down + down }), { up: 0, down: 0 });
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
      missingReports > 0 && `made ${missingReports} reports, in or around this period, that have not arrived`,
    ];
    return `over all its subscribers, the probe ${probe} ${parts.filter(Boolean).join(', and ')}`;
  });
  if (!optOut) return lost;
  const who = optOut.subscriber || 'a subscriber in this scope';
  const withheld = optOut.until
    ? `traffic of ${who} before ${optOut.until.toISOString()} may have been withheld or erased`
    : `${who} has opted out, so its later traffic is not counted`;
  return [withheld, ...lost];
}
