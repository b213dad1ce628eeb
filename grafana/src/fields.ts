import {
  type DashboardLink,
  type DynamicConfigValue,
  FieldColorModeId,
  type FieldConfig,
  MappingType,
  ThresholdsMode,
} from '@grafana/grafana-foundation-sdk/dashboard';
import { COLOR, type Looks } from './states.js';

export interface Link {
  title: string;
  url: string;
}

/** How a stat, a graph's axis or a table's column shows its values. */
export interface Format {
  unit?: string;
  decimals?: number;
  /** Shown for no value. It says why there is none, and is never a number. */
  absent?: string;
  /** Names and colours for values. */
  looks?: Looks;
  /** The colour from each value upwards. */
  alarms?: [from: number, color: string][];
  links?: Link[];
}

export const COUNT: Format = { unit: 'locale', decimals: 0 };
export const SHARE: Format = { unit: 'percentunit', decimals: 0 };
export const AMOUNT: Format = { unit: 'none', decimals: 1 };
export const MONEY: Format = { unit: 'none', decimals: 2 };
export const BYTES: Format = { unit: 'bytes' };
export const BYTE_RATE: Format = { unit: 'binBps' };
export const DURATION: Format = { unit: 's', decimals: 1 };
export const WATTS: Format = { unit: 'watt' };
export const CELSIUS: Format = { unit: 'celsius', decimals: 0 };
/** These two take milliseconds since the epoch. */
export const MOMENT: Format = { unit: 'time:MMM D HH:mm' };
export const DATE: Format = { unit: 'time:YYYY-MM-DD' };

/** The marks are the default thresholds of the exceptions low_efficiency and very_low_efficiency. */
export const EFFICIENCY: Format = {
  ...SHARE,
  alarms: [
    [0, COLOR.bad],
    [0.25, COLOR.warning],
    [0.5, COLOR.good],
  ],
};
/** The used share of something that must not run out. */
export const FULLNESS: Format = {
  ...SHARE,
  alarms: [
    [0.8, COLOR.warning],
    [0.95, COLOR.bad],
  ],
};
/** The share of a period or of the work for which there is data. */
export const COVERAGE: Format = {
  ...SHARE,
  alarms: [
    [0, COLOR.warning],
    [0.98, COLOR.plain],
  ],
};
/** A count that should be zero. */
export const trouble = (color: string = COLOR.bad): Format => ({ ...COUNT, alarms: [[0.5, color]] });

export function fieldConfig({ unit, decimals, absent, looks, alarms = [], links }: Format): FieldConfig {
  const steps = [{ value: null, color: COLOR.plain }, ...alarms.map(([value, color]) => ({ value, color }))];
  return {
    unit,
    decimals,
    noValue: absent,
    mappings: looks && [{ type: MappingType.ValueToText, options: looks }],
    color: { mode: FieldColorModeId.Thresholds },
    thresholds: { mode: ThresholdsMode.Absolute, steps },
    // The SDK types data links as dashboard links, whose other fields they do not have.
    links: links as DashboardLink[] | undefined,
  };
}

/** `settings` as the properties of an override. */
export function properties(settings: object): DynamicConfigValue[] {
  return Object.entries(settings)
    .filter(([, value]) => value !== undefined)
    .map(([id, value]: [string, unknown]) => ({ id, value }));
}
