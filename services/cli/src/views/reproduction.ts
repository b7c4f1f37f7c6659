import { percent, textTable } from '@flowsieve/export';
import {
  type Experiments,
  MATRIX_SIZES,
  PUBLISHED,
  type Reproduction,
  type ServiceAccuracy,
  sideBySide,
} from '@flowsieve/training';

const COLUMNS = ['PAPER', 'HERE', 'FLOWS APART'];

export function reproductionText(result: Reproduction): string {
  const { runs, cases } = sideBySide(result);
  const row = (
    { service, size }: (typeof cases)[number],
    suffix: string,
    show: (own: ServiceAccuracy) => string,
  ): string[] => [
    `${service}, ${size}${suffix}`,
    ...runs.map((run) => (service in run[size].services ? show(run[size].services[service]) : '-')),
  ];
  const accuracies = cases.flatMap((each) =>
    (['maximum', 'average', 'minimum'] as const).map((figure) =>
      row(each, `, ${figure}`, (own) => percent(own[figure], 2)),
    ),
  );
  const errorCounts = cases.map((each) => row(each, '', ({ errors, drawn }) => `${errors.toFixed(1)} of ${drawn}`));
  const times = MATRIX_SIZES.map((size) => [
    `${size} matrices`,
    ...runs.map((run) => `${run[size].seconds.toFixed(2)} s for ${run[size].timed_packets}`),
  ]);
  const applications = (of: keyof Pick<Experiments, 'single_service' | 'flat'>, published: string): string[][] =>
    Object.keys(result[of]).map((name) => [
      name,
      published,
      percent(result[of][name]),
      percent(result.flows_apart[of][name] ?? null),
    ]);
  const section = (title: string, rows: string[][]): string => textTable([[title, ...COLUMNS], ...rows], 'l');

  return [
    textTable([['TABLE I', 'PACKETS'], ...Object.entries(result.packets)], 'l'),
    section('TABLE II: SERVICE ACCURACY', accuracies),
    section('FIGURE 4: TIME', [...times, ['time saved', ...runs.map((run) => percent(run.time_saved))]]),
    section('FIGURE 5: ERRORS', errorCounts),
    section(
      "FIGURE 6: ONE SERVICE'S CLASSIFIER, FULL",
      applications('single_service', `over ${percent(PUBLISHED.single_service_least, 0)}`),
    ),
    section('FIGURE 6: FLAT CLASSIFIER, REDUCED', applications('flat', '-')),
    'HERE trains on 40% of the packets and tests on the others, as the paper does.\n' +
      'FLOWS APART keeps each flow on one side of that split, and masks the addresses.\n',
  ].join('\n');
}
