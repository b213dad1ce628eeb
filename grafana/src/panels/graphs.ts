// Panels over time, in which missing data is a gap.
import * as common from '@grafana/grafana-foundation-sdk/common';
import { FieldColorModeId, type Panel } from '@grafana/grafana-foundation-sdk/dashboard';
import { PanelBuilder as TimelineBuilder } from '@grafana/grafana-foundation-sdk/statetimeline';
import { PanelBuilder as TimeSeriesBuilder } from '@grafana/grafana-foundation-sdk/timeseries';
import { properties } from '../fields.js';
import { COLOR, type Looks } from '../states.js';
import { type Frame, framed, refId, target } from './frame.js';

interface OverTime extends Frame {
  /** Queries by legend, which may hold `{{label}}`. */
  queries: Record<string, string>;
  /** Names and colours for the legends. */
  legends?: Looks;
}

interface TimeSeries extends OverTime {
  stacked?: boolean;
  bars?: boolean;
  /** The shortest step, for rates of counters that rise in leaps. */
  interval?: string;
  max?: number;
}

const targets = ({ queries }: OverTime, first = 0) =>
  Object.entries(queries).map(([legend, query], i) =>
    target(query, first + i)
      .range()
      .legendFormat(legend),
  );

const fixed = (color: string) => ({ mode: FieldColorModeId.Fixed, fixedColor: color });

const OVERLAY = {
  'custom.stacking': { mode: common.StackingMode.None },
  'custom.drawStyle': common.GraphDrawStyle.Line,
  'custom.fillOpacity': 0,
  'custom.lineWidth': 2,
};

/** A graph from zero. */
export function timeSeries(spec: TimeSeries): Panel {
  const isFilled = spec.stacked ?? spec.bars;
  const builder = new TimeSeriesBuilder()
    .targets(targets(spec))
    .legend(
      new common.VizLegendOptionsBuilder()
        .showLegend(true)
        .displayMode(common.LegendDisplayMode.List)
        .placement(common.LegendPlacement.Bottom),
    )
    .tooltip(new common.VizTooltipOptionsBuilder().mode(common.TooltipDisplayMode.Multi))
    .stacking(new common.StackingConfigBuilder().mode(isFilled ? common.StackingMode.Normal : common.StackingMode.None))
    .colorScheme({ build: () => ({ mode: FieldColorModeId.PaletteClassic }) })
    // Stacked areas would be drawn across an outage.
    .drawStyle(isFilled ? common.GraphDrawStyle.Bars : common.GraphDrawStyle.Line)
    .fillOpacity(isFilled ? 75 : 0)
    .lineWidth(isFilled ? 0 : 2)
    .showPoints(isFilled ? common.VisibilityMode.Never : common.VisibilityMode.Auto)
    .pointSize(3)
    .spanNulls(false)
    .min(0);
  // A bar counts the step that ends at its time.
  if (spec.bars) builder.barAlignment(common.BarAlignment.Before).maxDataPoints(100);
  else if (spec.stacked) builder.barWidthFactor(1).maxDataPoints(150);
  if (spec.interval) builder.interval(spec.interval);
  if (spec.max) builder.axisSoftMax(spec.max);
  for (const [legend, { text, color, overlay }] of Object.entries(spec.legends ?? {})) {
    builder.overrideByName(legend, properties({ displayName: text, color: fixed(color), ...(overlay && OVERLAY) }));
  }
  // Fixed decimals would label a short axis 0, 1, 1, 2.
  return framed(builder, { ...spec, decimals: undefined }, 7);
}

interface Timeline extends OverTime {
  /** Queries whose series have names that no legend can foresee. They come first. */
  lanes?: { legend: string; query: string; color: string }[];
}

/** A lane for each series, filled while it exists. */
export function timeline(spec: Timeline): Panel {
  const { lanes = [] } = spec;
  const builder = new TimelineBuilder()
    .targets([
      ...lanes.map(({ legend, query }, i) => target(query, i).range().legendFormat(legend)),
      ...targets(spec, lanes.length),
    ])
    .legend(new common.VizLegendOptionsBuilder().showLegend(false))
    .showValue(common.VisibilityMode.Never)
    .mergeValues(true)
    .fillOpacity(80)
    .colorScheme({ build: () => fixed(COLOR.inert) });
  lanes.forEach(({ color }, i) => builder.overrideByQuery(refId(i), properties({ color: fixed(color) })));
  for (const [legend, { text, color }] of Object.entries(spec.legends ?? {})) {
    builder.overrideByName(legend, properties({ displayName: text, color: fixed(color) }));
  }
  return framed(builder, spec, 6);
}
