/* eslint-disable @typescript-eslint/no-deprecated -- Grafana before 12 reads only this first dashboard format. */
import * as common from '@grafana/grafana-foundation-sdk/common';
import * as grafana from '@grafana/grafana-foundation-sdk/dashboard';
import { DataqueryBuilder } from '@grafana/grafana-foundation-sdk/prometheus';
import { PanelBuilder as StatBuilder } from '@grafana/grafana-foundation-sdk/stat';
import { PanelBuilder as GraphBuilder } from '@grafana/grafana-foundation-sdk/timeseries';

export interface Panel {
  title: string;
  description: string;
  /** One of Grafana's unit ids. */
  unit: 'bps' | 'bytes' | 'cps' | 'none' | 'percentunit' | 'pps' | 's' | 'short';
  /** PromQL by legend. */
  queries: Record<string, string>;
  isStacked?: boolean;
}

export interface Board {
  title: string;
  /** Single numbers, in the first row. */
  figures: Panel[];
  graphs: Panel[];
}

const DATASOURCE = { type: 'prometheus', uid: '${datasource}' };
const COLUMNS = 24;

export function buildDashboard(name: string, { title, figures, graphs }: Board): grafana.Dashboard {
  const dashboard = new grafana.DashboardBuilder(`flowsieve: ${title}`)
    .uid(`flowsieve-${name}`)
    .tags(['flowsieve'])
    .time({ from: 'now-6h', to: 'now' })
    .refresh('1m')
    .tooltip(grafana.DashboardCursorSync.Crosshair)
    .link(
      new grafana.DashboardLinkBuilder('flowsieve')
        .type(grafana.DashboardLinkType.Dashboards)
        .tags(['flowsieve'])
        .includeVars(true)
        .keepTime(true),
    )
    .withVariable(new grafana.DatasourceVariableBuilder('datasource').label('Data source').type('prometheus'))
    .withVariable(
      new grafana.QueryVariableBuilder('namespace')
        .label('Namespace')
        .datasource(DATASOURCE)
        .query('label_values(up{job="flowsieve"}, namespace)')
        .refresh(grafana.VariableRefresh.OnDashboardLoad),
    );
  figures.forEach((panel, index) => {
    const builder = new StatBuilder()
      .colorMode(common.BigValueColorMode.None)
      .reduceOptions(new common.ReduceDataOptionsBuilder().calcs(['lastNotNull']));
    dashboard.withPanel(
      fill(builder, panel, 1 + index)
        .span(COLUMNS / figures.length)
        .height(4),
    );
  });
  graphs.forEach((panel, index) => {
    dashboard.withPanel(
      fill(graph(panel), panel, 1 + figures.length + index)
        .span(COLUMNS / 2)
        .height(9),
    );
  });
  return dashboard.build();
}

function graph({ isStacked }: Panel): GraphBuilder {
  const { StackingMode, LegendDisplayMode, LegendPlacement, TooltipDisplayMode, SortOrder } = common;
  return new GraphBuilder()
    .min(0)
    .fillOpacity(isStacked ? 60 : 0)
    .stacking(new common.StackingConfigBuilder().mode(isStacked ? StackingMode.Normal : StackingMode.None))
    .tooltip(new common.VizTooltipOptionsBuilder().mode(TooltipDisplayMode.Multi).sort(SortOrder.Descending))
    .legend(
      new common.VizLegendOptionsBuilder()
        .showLegend(true)
        .displayMode(LegendDisplayMode.Table)
        .placement(LegendPlacement.Right)
        .calcs(['mean'])
        .sortBy('Mean')
        .sortDesc(true),
    );
}

function fill(builder: StatBuilder | GraphBuilder, panel: Panel, id: number): StatBuilder | GraphBuilder {
  const targets = Object.entries(panel.queries).map(([legend, expression], index) =>
    new DataqueryBuilder().refId('ABCDEFGH'[index]).expr(expression).legendFormat(legend).range(),
  );
  return builder
    .id(id)
    .title(panel.title)
    .description(panel.description)
    .unit(panel.unit)
    .datasource(DATASOURCE)
    .targets(targets);
}
