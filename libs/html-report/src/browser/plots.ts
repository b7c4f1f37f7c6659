import type { EChartsCoreOption } from 'echarts/core';
import type { Bars, Branch, Series, Timeline, Tree, Unit } from '../page.ts';
import { chart, colour, toneColour } from './chart.ts';
import { format } from './format.ts';
import { searchFor } from './search.ts';

const DAY_MS = 86_400_000;
const SILENCE = 'a long silence';
/** Between two labels, so that those fall on round times. */
const ROUND_MS = [
  ...[10, 20, 50, 100, 200, 500],
  ...[1000, 60_000].flatMap((unit) => [1, 2, 5, 10, 15, 30].map((count) => count * unit)),
  ...[1, 2, 3, 6, 12, 24].map((hours) => hours * 3_600_000),
];

/** ECharts escapes the names and values in its own tooltips, so none here has a formatter that writes markup. */
function barOption(unit: Unit, series: readonly Series[], look: object, xAxis: object): EChartsCoreOption {
  return {
    grid: { left: 0, right: 8, top: series.length > 1 ? 44 : 12, bottom: 0, outerBoundsMode: 'same' },
    legend: { show: series.length > 1, type: 'scroll', top: 0, left: 0, icon: 'circle', itemWidth: 10, itemGap: 14 },
    tooltip: {
      trigger: 'axis',
      axisPointer: { type: 'shadow' },
      valueFormatter: (value?: number) => format(value ?? null, unit),
    },
    xAxis: { type: 'category', ...xAxis },
    yAxis: {
      type: 'value',
      ...(unit === 'share' ? { max: 1 } : { splitNumber: 4 }),
      axisLabel: { formatter: (value: number) => format(value, unit) },
    },
    series: series.map(({ name, tone, values }) => ({
      type: 'bar',
      name,
      data: values,
      color: toneColour(tone),
      ...look,
    })),
  };
}

export function drawBars({ unit, categories, series, mark }: Bars, title: string): HTMLElement {
  const takeTurns = categories.every((_, at) => series.filter(({ values }) => values[at] !== null).length <= 1);
  return chart(title, (width) => {
    const room = (width - 60) / categories.length;
    const look = {
      barMaxWidth: 40,
      stack: takeTurns ? 'one' : undefined,
      label: {
        show: room / (takeTurns ? 1 : series.length) > 40,
        position: 'top',
        fontSize: 10,
        color: colour('--faint'),
        backgroundColor: colour('--card'),
        formatter: ({ value }: { value: number }) => format(value, unit),
      },
      markLine: {
        silent: true,
        symbol: 'none',
        label: { show: false },
        z: 1,
        lineStyle: { color: colour('--text') },
        data: mark === undefined ? [] : [{ yAxis: mark }],
      },
    };
    const axisLabel = {
      interval: 0,
      hideOverlap: false,
      formatter: (name: string) => name.replace(/\/|, /, '\n'),
      width: room - 4,
      lineHeight: 16,
      overflow: 'truncate',
    };
    return barOption(unit, series, look, { data: categories, axisLabel: room > 30 ? axisLabel : {} });
  });
}

export function drawTimeline({ stepMs, times, series }: Timeline, title: string): HTMLElement {
  const spanMs = (times.at(-1) ?? 0) - (times[0] ?? 0);
  // Positions in "2020-01-31 23:59:59.999".
  const from = spanMs > 300 * DAY_MS || stepMs >= DAY_MS ? 0 : spanMs > DAY_MS ? 5 : 11;
  const to = stepMs >= DAY_MS ? 10 : stepMs >= 60_000 ? 16 : stepMs >= 1000 ? 19 : 22;
  const names = times.map((time) =>
    time === null ? SILENCE : `${format(time, 'time')}.${String(time % 1000).padStart(3, '0')}`.slice(from, to),
  );
  const silences = times.flatMap((time, index) => (time === null ? [{ xAxis: index }] : []));
  const xAxis = {
    data: names,
    name: `UTC, in steps of ${format(stepMs / 1000, 'seconds')}`,
    nameLocation: 'middle',
    nameGap: 28,
  };
  const labelsAt = (width: number): ((index: number) => boolean) => {
    const least = (times.length * (8 * (to - from) + 30)) / width;
    const every = ROUND_MS.find((ms) => ms >= least * stepMs && ms % stepMs === 0) ?? stepMs * Math.ceil(least);
    return (index) => {
      const time = times[index];
      return time !== null && (time % every === 0 || times[index - 1] === null);
    };
  };
  return chart(title, (width) =>
    barOption(
      'bitRate',
      series,
      {
        stack: 'all',
        barCategoryGap: '12%',
        barMaxWidth: 80,
        markLine: {
          silent: true,
          symbol: 'none',
          label: { show: false },
          lineStyle: { color: colour('--line') },
          data: silences,
        },
      },
      {
        ...xAxis,
        nameTextStyle: { color: colour('--faint') },
        axisLabel: { interval: labelsAt(width), textMargin: [0, 12] },
      },
    ),
  );
}

export function drawTree({ branches }: Tree, title: string): HTMLElement {
  const optionOf = (): EChartsCoreOption => {
    const card = colour('--card');
    const nodeOf = ({ name, value, tone, children }: Branch, depth: number): object => ({
      name,
      value,
      children: children.map((child) => nodeOf(child, depth + 1)),
      itemStyle: {
        color: toneColour(tone),
        borderColor: depth === 0 ? card : children.length > 0 ? colour('--page') : undefined,
      },
    });
    const heading = (fontWeight: number): object => ({ show: true, height: 22, color: colour('--text'), fontWeight });
    return {
      tooltip: { valueFormatter: (bytes: number) => format(bytes, 'bytes') },
      series: {
        type: 'treemap',
        ...{ left: 0, right: 0, top: 0, bottom: 0 },
        roam: false,
        nodeClick: false,
        breadcrumb: { show: false },
        label: { color: colour('--on-tone'), fontWeight: 500 },
        levels: [
          { itemStyle: { gapWidth: 6, borderColor: card } },
          { itemStyle: { gapWidth: 3 }, upperLabel: heading(650) },
          { itemStyle: { gapWidth: 1, borderRadius: 3 }, upperLabel: heading(400) },
        ],
        data: branches.map((branch) => nodeOf(branch, 0)),
      },
    };
  };
  // A class is no column of the flow table.
  const classes = branches.filter(({ children }) => children.length > 0).map(({ name }) => name);
  const holder = chart(title, optionOf, (name) => {
    if (name && !classes.includes(name)) searchFor(name);
  });
  holder.classList.add('tall');
  return holder;
}
