// What every kind of panel shares.
import type { Panel } from '@grafana/grafana-foundation-sdk/dashboard';
import { DataqueryBuilder } from '@grafana/grafana-foundation-sdk/prometheus';
import { type Format, fieldConfig } from '../fields.js';
import { DATASOURCE } from '../variables.js';

export interface Frame extends Format {
  title: string;
  description: string;
  absent: string;
  /** Out of 24. */
  width: number;
  height?: number;
}

export const refId = (index: number) => String.fromCharCode('A'.charCodeAt(0) + index);

export const target = (expression: string, index: number) =>
  new DataqueryBuilder().datasource(DATASOURCE).refId(refId(index)).expr(expression);

export function framed(builder: { build(): Panel }, frame: Frame, height: number): Panel {
  const panel = builder.build();
  const { defaults, overrides = [] } = panel.fieldConfig ?? {};
  return {
    ...panel,
    title: frame.title,
    description: frame.description,
    datasource: DATASOURCE,
    gridPos: { x: 0, y: 0, w: frame.width, h: frame.height ?? height },
    fieldConfig: { defaults: { ...fieldConfig(frame), ...defaults }, overrides },
  };
}
