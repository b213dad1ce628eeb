// Panels of the present. Their queries are instant, as the last point of a range would outlive an outage.
import { PanelBuilder as BarGaugeBuilder } from '@grafana/grafana-foundation-sdk/bargauge';
import * as common from '@grafana/grafana-foundation-sdk/common';
import type { Panel } from '@grafana/grafana-foundation-sdk/dashboard';
import { PromQueryFormat } from '@grafana/grafana-foundation-sdk/prometheus';
import { PanelBuilder as StatBuilder } from '@grafana/grafana-foundation-sdk/stat';
import { type Frame, framed, target } from './frame.js';

const last = () => new common.ReduceDataOptionsBuilder().calcs(['last']);
const sizes = (value: number) => new common.VizTextDisplayOptionsBuilder().valueSize(value).titleSize(13);
const plainStat = () =>
  new StatBuilder()
    .reduceOptions(last())
    .textMode(common.BigValueTextMode.Value)
    .colorMode(common.BigValueColorMode.Value)
    .graphMode(common.BigValueGraphMode.None);

/** One figure or, given `label`, the text of that label. */
export function stat(spec: Frame & { query: string; label?: string }): Panel {
  const query = target(spec.query, 0).instant();
  const builder = plainStat().text(sizes(24));
  if (spec.label) builder.reduceOptions(last().fields(`/^${spec.label}$/`));
  return framed(builder.withTarget(spec.label ? query.format(PromQueryFormat.Table) : query), spec, 3);
}

/** Figures side by side, by name. One that is unknown is left out. */
export function stats(spec: Frame & { queries: Record<string, string> }): Panel {
  const builder = plainStat()
    .targets(Object.entries(spec.queries).map(([name, query], i) => target(query, i).instant().legendFormat(name)))
    .text(sizes(24))
    .textMode(common.BigValueTextMode.ValueAndName)
    .orientation(common.VizOrientation.Vertical)
    .justifyMode(common.BigValueJustifyMode.Center)
    .wideLayout(false);
  return framed(builder, spec, 3);
}

/** One series of `query` for each value of `label`, which names it. */
type Labelled = Frame & { query: string; label: string };

const rowsOf = ({ query }: Labelled) => target(query, 0).instant().format(PromQueryFormat.Table);
const eachRow = (limit: number) => new common.ReduceDataOptionsBuilder().values(true).calcs([]).limit(limit);
const sorted = ({ label }: Labelled, sort: { field: string; desc?: boolean }) => [
  { id: 'filterFieldsByName', options: { include: { names: [label, 'Value'] } } },
  { id: 'sortBy', options: { sort: [sort] } },
];

/** The ten largest, as bars from zero. */
export function ranking(spec: Labelled & { color?: string }): Panel {
  const builder = new BarGaugeBuilder()
    .withTarget(rowsOf(spec))
    .transformations(sorted(spec, { field: 'Value', desc: true }))
    .reduceOptions(eachRow(10))
    .orientation(common.VizOrientation.Horizontal)
    .displayMode(common.BarGaugeDisplayMode.Basic)
    .valueMode(common.BarGaugeValueMode.Text)
    .namePlacement(common.BarGaugeNamePlacement.Left)
    .sizing(common.BarGaugeSizing.Manual)
    .minVizHeight(14)
    .maxVizHeight(26)
    .showUnfilled(false)
    .text(sizes(14))
    // Without a display name, a lone bar loses its name; without the blanks, the longest is cut.
    .displayName(`\${__data.fields.${spec.label}}   `)
    .min(0);
  return framed(builder, spec.color ? { ...spec, alarms: [[0, spec.color]] } : spec, 8);
}

/** A coloured tile for each, in the order of their names. */
export function tiles(spec: Labelled): Panel {
  const builder = plainStat()
    .withTarget(rowsOf(spec))
    .transformations(sorted(spec, { field: spec.label }))
    .reduceOptions(eachRow(5000))
    .textMode(common.BigValueTextMode.Name)
    .colorMode(common.BigValueColorMode.BackgroundSolid)
    .justifyMode(common.BigValueJustifyMode.Center);
  return framed(builder, spec, 8);
}
