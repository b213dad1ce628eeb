import * as common from '@grafana/grafana-foundation-sdk/common';
import type { Panel } from '@grafana/grafana-foundation-sdk/dashboard';
import { PromQueryFormat } from '@grafana/grafana-foundation-sdk/prometheus';
import { PanelBuilder as TableBuilder } from '@grafana/grafana-foundation-sdk/table';
import { type Format, fieldConfig, properties } from '../fields.js';
import { among, latest, once, series, tagged } from '../promql.js';
import { type Frame, framed, refId, target } from './frame.js';

/** A label of the rows, the value of a query, or a label of a query. */
export interface Column extends Format {
  title: string;
  label?: string;
  query?: string;
  pixels?: number;
  hidden?: boolean;
}

interface Table extends Frame {
  /** One series for each row, with the labels to show. */
  rows: string;
  /** The labels, besides `cluster`, by which a column's query finds its rows. */
  keys: string[];
  /** Some keys are missing from some series. */
  sparse?: boolean;
  /** No column has a series that `rows` lacks, so that none need repeat that query. */
  complete?: boolean;
  columns: Column[];
  sortBy: { title: string; descending?: boolean };
}

const NO_ROWS = '(no rows)';
const PAGES: Column = { title: 'Pages', label: 'pages', hidden: true };
const linksToPages = ({ links = [] }: Column) => links.some(({ url }) => url.includes(`["${PAGES.title}"]`));

/** `rows`, each with the address of its cluster's built-in pages. */
function withPages(rows: string): string {
  const given = `topk by (cluster) (1, ${latest(series('batchsight_links_info', 'pages!=""'))})`;
  const usual = tagged(`group by (cluster) (${rows})`, 'pages', 'http://127.0.0.1:10341');
  return `(${rows}) * on (cluster) group_left (pages) (${given} or on (cluster) ${usual})`;
}

/**
 * `query`, or else one row that the table leaves out. An empty result has no labels, so Grafana would merge
 * the whole table on the time alone. That compares each row with every other, and takes minutes for 10,000.
 */
const neverEmpty = (query: string, keys: string[]) =>
  `(${query}) or on () absent(no_rows{${['cluster', ...keys].map((key) => `${key}="${NO_ROWS}"`).join(', ')}})`;

/** The query of the rows, then that of each column that has one. */
function expressions(spec: Table): string[] {
  // Grafana merges on the labels that all results have, so sparse keys are joined into one label.
  const keys = spec.sparse ? ['row'] : spec.keys;
  const keyed = (query: string) =>
    spec.sparse ? `label_join(${query}, "row", "\\n", ${spec.keys.map((key) => `"${key}"`).join(', ')})` : query;
  const rows = keyed(spec.rows);
  const ofColumn = (query: string, label?: string) => {
    const one = label
      ? `topk by (${['cluster', ...keys].join(', ')}) (1, ${once(keyed(query), ...keys, label)})`
      : once(keyed(query), ...keys);
    return neverEmpty(spec.complete ? one : among(one, rows, ...keys), keys);
  };
  return [
    spec.columns.includes(PAGES) ? withPages(rows) : rows,
    ...spec.columns.flatMap(({ query, label }) => (query ? [ofColumn(query, label)] : [])),
  ];
}

/** A table as of the end of the time range. */
export function table(given: Table): Panel {
  const spec = given.columns.some(linksToPages) ? { ...given, columns: [...given.columns, PAGES] } : given;
  const queried = spec.columns.filter(({ query }) => query);
  const fieldOf = (column: Column) => column.label ?? `Value #${refId(1 + queried.indexOf(column))}`;
  const byField = <T>(value: (column: Column, index: number) => T) =>
    Object.fromEntries(spec.columns.map((column, index) => [fieldOf(column), value(column, index)]));

  const builder = new TableBuilder()
    .targets(expressions(spec).map((query, i) => target(query, i).instant().format(PromQueryFormat.Table)))
    .transformations([
      { id: 'merge', options: {} },
      {
        id: 'filterByValue',
        options: {
          type: 'exclude',
          match: 'any',
          filters: [{ fieldName: 'cluster', config: { id: 'equal', options: { value: NO_ROWS } } }],
        },
      },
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
      // As a string, a name such as 1e5 or 007 is not taken for a number.
      ...fieldConfig({ absent: '–', ...(column.label && { unit: 'string' }), ...column }),
      ...(isColored ? { 'custom.cellOptions': { type: common.TableCellDisplayMode.ColorText } } : {}),
      'custom.align': (column.looks ?? column.label) ? 'left' : 'right',
      'custom.width': column.pixels,
      'custom.hidden': column.hidden,
    };
    builder.overrideByName(column.title, properties(settings));
  }
  return framed(builder, spec, 8);
}
