// Licences, reservations and resource quotas.
import { COUNT, FULLNESS, MOMENT, SHARE } from '../fields.js';
import { timeSeries } from '../panels/graphs.js';
import { table } from '../panels/table.js';
import { QUEUE_SUMS_KNOWN, once, orZero, overRange, ratio, series, topLines, total } from '../promql.js';
import { COLOR, REASON_CLASSES, line } from '../states.js';
import { CLUSTER } from './columns.js';

const NO_LICENCES = 'No licences are set up in the scheduler, or it reports none';
const tokens = (suffix: string) => once(series(`hpc_license_tokens${suffix}`), 'license');
const taken = ratio(tokens('_used'), tokens(''));
const waiting = orZero(total(series('hpc:queue_pending_jobs', 'reason_class="license"')), QUEUE_SUMS_KNOWN);

export const licenceGraphs = () => [
  timeSeries({
    title: 'Licences in use',
    description: 'The used share of the ten that were most used.',
    queries: {
      '{{license}}': topLines(
        10,
        taken,
        once(overRange('avg_over_time', series('hpc_license_tokens_used')), 'license'),
        'license',
      ),
    },
    ...SHARE,
    max: 1,
    absent: NO_LICENCES,
    width: 6,
  }),
  timeSeries({
    title: 'Jobs pending for a licence',
    description: 'In the whole cluster, for any licence.',
    queries: { license: waiting },
    legends: { license: line('Jobs', REASON_CLASSES.license.color) },
    ...COUNT,
    absent: 'The scheduler gave no data in this period',
    width: 6,
  }),
];

export const licencesTable = () =>
  table({
    title: 'Licences',
    description: 'The graph above has the jobs that are pending for any licence. A licence with none free is the likely cause.',
    absent: NO_LICENCES,
    width: 10,
    height: 6,
    rows: tokens(''),
    keys: ['license'],
    sortBy: { title: 'Used %', descending: true },
    columns: [
      CLUSTER,
      { title: 'Licence', label: 'license' },
      { title: 'Total', query: tokens(''), ...COUNT, pixels: 70 },
      { title: 'Used', query: tokens('_used'), ...COUNT, pixels: 70 },
      { title: 'Used %', query: taken, ...FULLNESS, pixels: 95 },
      { title: 'Free', query: tokens('_free'), ...COUNT, pixels: 70 },
    ],
  });

const reserved = (name: string) => series(`hpc_reservation_${name}`);
const STATES = {
  0: { text: 'Future', color: COLOR.inert },
  1: { text: 'Active', color: COLOR.planned },
  2: { text: 'Maintenance', color: COLOR.inert },
  3: { text: 'Maintenance now', color: COLOR.planned },
};

export const reservationsTable = () =>
  table({
    title: 'Reservations',
    description: 'Used is the share of its CPUs that jobs hold, while it is in force.',
    absent: 'None, unless a source is failing',
    width: 14,
    height: 6,
    rows: once(reserved('info'), 'reservation'),
    keys: ['reservation'],
    sortBy: { title: 'From' },
    columns: [
      CLUSTER,
      { title: 'Reservation', label: 'reservation' },
      {
        title: 'State',
        query: `${reserved('active')} + 2 * ${reserved('maintenance')} or ${reserved('active')}`,
        looks: STATES,
        pixels: 135,
      },
      { title: 'From', query: `1000 * ${reserved('start_timestamp_seconds')}`, ...MOMENT, pixels: 115 },
      { title: 'Until', query: `1000 * ${reserved('end_timestamp_seconds')}`, ...MOMENT, pixels: 115 },
      { title: 'Nodes', query: reserved('nodes'), ...COUNT, pixels: 70 },
      { title: 'CPUs', query: reserved('cpus'), ...COUNT, pixels: 70 },
      { title: 'Used', query: ratio(reserved('cpus_allocated'), reserved('cpus')), ...SHARE, pixels: 70 },
    ],
  });

const QUOTA_KEYS = ['rule', 'resource', 'user', 'project', 'queue', 'hosts', 'parallel_environment'];
const quota = (name: string) => series(`hpc_resource_quota_${name}`);

export const resourceQuotasTable = () =>
  table({
    title: 'Resource quotas',
    description: "Grid Engine's limits on what jobs may hold together. It lists a limit only while a job counts against it.",
    absent: 'No job counts against one, or this is not Grid Engine',
    width: 24,
    height: 6,
    rows: once(quota('limit'), ...QUOTA_KEYS),
    keys: QUOTA_KEYS,
    sparse: true,
    complete: true,
    sortBy: { title: 'Used %', descending: true },
    columns: [
      CLUSTER,
      { title: 'Rule', label: 'rule' },
      { title: 'Resource', label: 'resource' },
      { title: 'Users', label: 'user' },
      { title: 'Projects', label: 'project' },
      { title: 'Queues', label: 'queue' },
      { title: 'Hosts', label: 'hosts' },
      { title: 'Parallel environments', label: 'parallel_environment' },
      { title: 'Limit', query: quota('limit'), unit: 'short' },
      { title: 'Used', query: quota('used'), unit: 'short' },
      { title: 'Used %', query: ratio(quota('used'), quota('limit')), ...FULLNESS },
    ],
  });
