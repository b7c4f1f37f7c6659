import { BarChart, TreemapChart } from 'echarts/charts';
import { GridComponent, LegendComponent, MarkLineComponent, TooltipComponent } from 'echarts/components';
import { type EChartsCoreOption, init, use } from 'echarts/core';
import { SVGRenderer } from 'echarts/renderers';
import type { Tone } from '../page.ts';
import { element, toneVariable } from './dom.ts';

use([BarChart, TreemapChart, GridComponent, LegendComponent, MarkLineComponent, TooltipComponent, SVGRenderer]);

export function colour(variable: string): string {
  return getComputedStyle(document.body).getPropertyValue(variable);
}

export function toneColour(tone: Tone): string {
  return colour(toneVariable(tone));
}

/** Draws once it has a size, and again when that or the theme changes. */
export function chart(
  description: string,
  optionOf: (width: number) => EChartsCoreOption,
  onClick?: (name: string) => void,
): HTMLElement {
  const holder = element('div', 'chart');
  holder.role = 'img';
  holder.ariaLabel = description;
  let drawn: ReturnType<typeof init> | undefined;
  const draw = (): void => {
    drawn?.dispose();
    drawn = init(holder, theme(), { renderer: 'svg' });
    drawn.setOption({ animation: false, ...optionOf(holder.clientWidth) });
    if (onClick)
      drawn.on('click', ({ name }) => {
        onClick(name);
      });
  };
  new ResizeObserver(draw).observe(holder);
  matchMedia('(prefers-color-scheme: dark)').addEventListener('change', draw);
  return holder;
}

function theme(): object {
  const [text, faint, line, card] = ['--text', '--faint', '--line', '--card'].map(colour);
  const axis = {
    axisLine: { lineStyle: { color: line } },
    axisLabel: { color: faint, hideOverlap: true },
    splitLine: { lineStyle: { color: line } },
  };
  return {
    textStyle: { fontFamily: getComputedStyle(document.body).fontFamily },
    categoryAxis: axis,
    valueAxis: axis,
    legend: {
      textStyle: { color: text },
      inactiveColor: line,
      pageTextStyle: { color: faint },
      pageIconColor: text,
      pageIconInactiveColor: line,
    },
    tooltip: { backgroundColor: card, borderColor: line, textStyle: { color: text, fontSize: 13 }, confine: true },
  };
}
