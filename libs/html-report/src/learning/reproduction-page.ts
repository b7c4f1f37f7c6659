import { MATRIX_SIZES, PUBLISHED, type Reproduction, type ServiceAccuracy, sideBySide } from '@flowsieve/training';
import type { Bars, Card, Page, Unit } from '../page.ts';

const RUN_NAMES = ['the paper', 'here', 'flows apart'];

export function reproductionPage(result: Reproduction, source: string): Page {
  const { runs, cases } = sideBySide(result);
  const byRun = (
    unit: Unit,
    categories: string[],
    valuesOf: (run: (typeof runs)[number]) => (number | null)[],
  ): Bars => ({
    kind: 'bars',
    unit,
    categories,
    series: runs.map((run, tone) => ({ name: RUN_NAMES[tone], tone, values: valuesOf(run) })),
  });
  const byCase = (unit: Unit, valueOf: (own: ServiceAccuracy) => number): Bars =>
    byRun(
      unit,
      cases.map(({ service, size }) => `${service}, ${size}`),
      (run) =>
        cases.map(({ service, size }) => (service in run[size].services ? valueOf(run[size].services[service]) : null)),
    );
  const half = (title: string, note: string, figure: Card['figures'][number]): Card => ({
    title,
    note,
    isHalf: true,
    figures: [figure],
  });

  return {
    title: "The paper's experiments",
    source,
    headlines: [
      { name: 'Packets', value: Object.values(result.packets).reduce((sum, count) => sum + count, 0), unit: 'count' },
      { name: 'Full matrices', value: result.service_full, unit: 'share' },
      { name: 'Reduced matrices', value: result.service_reduced, unit: 'share' },
      { name: 'Full, flows apart', value: result.flows_apart.service_full, unit: 'share' },
      { name: 'Reduced, flows apart', value: result.flows_apart.service_reduced, unit: 'share' },
      { name: 'Time saved', value: result.time_saved, unit: 'share' },
    ],
    cards: [
      half('Table I: the data', 'Packets of each application.', {
        kind: 'bars',
        unit: 'count',
        categories: Object.keys(result.packets),
        series: [{ name: 'packets', tone: 1, values: Object.values(result.packets) }],
      }),
      half(
        'Table II: service accuracy',
        'The mean of all draws.',
        byCase('share', ({ average }) => average),
      ),
      half(
        'Figure 4: time',
        "For 1,000 packets. The paper's is on its own hardware.",
        byRun('ms', [...MATRIX_SIZES], (run) =>
          MATRIX_SIZES.map((size) => (1e6 * run[size].seconds) / run[size].timed_packets),
        ),
      ),
      half(
        'Figure 5: errors',
        'In 10,000 packets.',
        byCase('count', ({ errors, drawn }) => (10_000 * errors) / drawn),
      ),
      ...[result, result.flows_apart].map(({ single_service: single, flat }, index) =>
        half(
          `Figure 6: application accuracy, ${RUN_NAMES[index + 1]}`,
          "The line is the least that the paper's chat classifier reaches.",
          {
            kind: 'bars',
            unit: 'share',
            categories: Object.keys(flat),
            series: [
              { name: "one service's, full", tone: 3, values: Object.keys(flat).map((name) => single[name] ?? null) },
              { name: 'flat, reduced', tone: 4, values: Object.values(flat) },
            ],
            mark: PUBLISHED.single_service_least,
          },
        ),
      ),
    ],
    footnote:
      '"Here" trains on 40% of the packets and tests on the others, as the paper does. ' +
      '"Flows apart" keeps each flow on one side of that split, and masks the addresses.',
  };
}
