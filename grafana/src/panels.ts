import * as common from '@grafana/grafana-foundation-sdk/common';
import { FieldColorModeId, type Panel } from '@grafana/grafana-foundation-sdk/dashboard';
import { DataqueryBuilder, PromQueryFormat } from '@grafana/grafana-foundation-sdk/prometheus';
import { PanelBuilder as StatBuilder } from '@grafana/grafana-foundation-sdk/stat';
import { PanelBuilder as TableBuilder } from '@grafana/grafana-foundation-sdk/table';
import { PanelBuilder as TimeSeriesBuilder } from '@grafana/grafana-foundation-sdk/timeseries';
import { type Format, fieldConfig, properties } from './fields.js';
import type { Looks } from './states.js';
import { DATASOURCE } from './variables.js';

interface Frame extends Format {
  title: string;
  description: string;
  absent: string;
  /** Out of 24. */
  width: number;
  height?: number;
}

const refId = (index: number) => String.fromCharCode('A'.charCodeAt(0) + index);

const target = (expression: string, index: number) =>
  new DataqueryBuilder().datasource(DATASOURCE).refId(refId(index)).expr(expression);

function framed(builder: StatBuilder | TableBuilder | TimeSeriesBuilder, frame: Frame, height: number): Panel {
  const panel = builder
    .title(frame.title)
    .description(frame.description)
    .datasource(DATASOURCE)
    .span(frame.width)
    .height(frame.height ?? height)
    .build();
  const { defaults, overrides = [] } = panel.fieldConfig ?? {};
  return { ...panel, fieldConfig: { defaults: { ...fieldConfig(frame), ...defaults }, overrides } };
}

/** One figure. The query is instant, as the last point of a range would outlive an outage. */
export function stat(spec: Frame & { query: string }): Panel {
  const builder = new StatBuilder()
    .withTarget(target(spec.query, 0).instant())
    .reduceOptions(new common.ReduceDataOptionsBuilder().calcs(['last']))
    .text(new common.VizTextDisplayOptionsBuilder().valueSize(28))
    .textMode(common.BigValueTextMode.Value)
    .colorMode(common.BigValueColorMode.Value)
    .graphMode(common.BigValueGraphMode.None);
  return framed(builder, spec, 3);
}

interface TimeSeries extends Frame {
  /** Queries by legend, which may hold `{{label}}`. */
  queries: Record<string, string>;
  /** Names and colours for the legends. */
  legends?: Looks;
  stacked?: boolean;
}

/** A graph from zero, in which missing data is a gap. */
export function timeSeries(spec: TimeSeries): Panel {
  const stacking = spec.stacked ? common.StackingMode.Normal : common.StackingMode.None;
  const builder = new TimeSeriesBuilder()
    .targets(Object.entries(spec.queries).map(([legend, query], i) => target(query, i).range().legendFormat(legend)))
    .legend(
      new common.VizLegendOptionsBuilder()
        .showLegend(true)
        .displayMode(common.LegendDisplayMode.List)
        .placement(common.LegendPlacement.Bottom),
    )
    .tooltip(new common.VizTooltipOptionsBuilder().mode(common.TooltipDisplayMode.Multi))
    .stacking(new common.StackingConfigBuilder().mode(stacking))
    .colorScheme({ build: () => ({ mode: FieldColorModeId.PaletteClassic }) })
    .fillOpacity(spec.stacked ? 60 : 0)
    .lineWidth(spec.stacked ? 0 : 2)
    .showPoints(common.VisibilityMode.Never)
    .spanNulls(false)
    .min(0);
  for (const [legend, { text, color }] of Object.entries(spec.legends ?? {})) {
    const fixed = { mode: FieldColorModeId.Fixed, fixedColor: color };
    builder.overrideByName(legend, properties({ displayName: text, color: fixed }));
  }
  return framed(builder, spec, 7);
}

type Column = Format & { title: string; pixels?: number } & ({ label: string } | { query: string });

interface Table extends Frame {
  /** One series for each row, with the labels to show. */
  rows: string;
  /** A column's query joins the rows on the labels that it shares with them. */
  columns: Column[];
  sortBy: { title: string; descending?: boolean };
}

/** The present, with one column for each label or query. */
export function table(spec: Table): Panel {
  const queries = spec.columns.filter((column) => 'query' in column);
  const expressions = [spec.rows, ...queries.map(({ query }) => query)];
  const fieldOf = (column: Column) =>
    'label' in column ? column.label : `Value #${refId(1 + queries.indexOf(column))}`;
  const byField = <T>(value: (column: Column, index: number) => T) =>
    Object.fromEntries(spec.columns.map((column, index) => [fieldOf(column), value(column, index)]));

  const builder = new TableBuilder()
    .targets(expressions.map((query, i) => target(query, i).instant().format(PromQueryFormat.Table)))
    .transformations([
      { id: 'merge', options: {} },
      { id: 'filterFieldsByName', options: { include: { names: spec.columns.map(fieldOf) } } },
      {
        id: 'organize',
        options: { indexByName: byField((_, index) => index), renameByName: byField(({ title }) => title) },
      },
    ])
    .sortBy([
      new common.TableSortByFieldStateBuilder().displayName(spec.sortBy.title).desc(spec.sortBy.descending ?? false),
    ])
    .cellHeight(common.TableCellHeight.Sm)
    // A narrow screen then scrolls, where a narrower column would cut off leading digits.
    .minWidth(92);
  for (const column of spec.columns) {
    const isColored = column.looks ?? column.alarms;
    const settings = {
      ...fieldConfig({ absent: '–', ...column }),
      ...(isColored ? { 'custom.cellOptions': { type: common.TableCellDisplayMode.ColorText } } : {}),
      'custom.align': column.looks && 'left',
      'custom.width': column.pixels,
    };
    builder.overrideByName(column.title, properties(settings));
  }
  return framed(builder, spec, 8);
}
