// One name and one colour for each state, on every dashboard. Keys are label values.

export interface Look {
  text: string;
  color: string;
}
export type Looks = Record<string, Look>;

export const COLOR = {
  good: 'green',
  busy: 'blue',
  waiting: 'yellow',
  warning: 'orange',
  bad: 'red',
  planned: 'purple',
  inert: '#8e8e9a',
  plain: 'text',
} as const;

export const JOB_STATES = {
  running: { text: 'Running', color: COLOR.busy },
  starting: { text: 'Starting', color: 'super-light-blue' },
  completing: { text: 'Completing', color: 'dark-blue' },
  suspended: { text: 'Suspended', color: COLOR.planned },
  pending: { text: 'Waiting', color: COLOR.waiting },
  error: { text: 'Error', color: COLOR.bad },
  unknown: { text: 'Unknown', color: COLOR.inert },
} satisfies Looks;

export const REASON_CLASSES = {
  resources: { text: 'Resources', color: COLOR.warning },
  priority: { text: 'Priority', color: COLOR.waiting },
  limit: { text: 'Limit', color: 'dark-purple' },
  license: { text: 'Licence', color: '#e377c2' },
  dependency: { text: 'Dependency', color: '#2ab7b7' },
  held: { text: 'Held', color: '#a9744f' },
  begin_time: { text: 'Begin time', color: 'super-light-green' },
  reservation: { text: 'Reservation', color: 'super-light-purple' },
  unavailable: { text: 'Unavailable', color: COLOR.bad },
  other: { text: 'Other', color: COLOR.inert },
} satisfies Looks;

export const NODE_STATES = {
  up: { text: 'Up', color: COLOR.good },
  draining: { text: 'Draining', color: COLOR.waiting },
  drained: { text: 'Drained', color: COLOR.warning },
  down: { text: 'Down', color: COLOR.bad },
  maintenance: { text: 'Maintenance', color: COLOR.planned },
  unknown: { text: 'Unknown', color: COLOR.inert },
} satisfies Looks;

export const CAPACITY = {
  allocated: { text: 'Allocated', color: COLOR.busy },
  idle: { text: 'Idle', color: COLOR.good },
  reserved: { text: 'Reserved', color: COLOR.planned },
  unavailable: { text: 'Unavailable', color: COLOR.bad },
  powered_off: { text: 'Powered off', color: COLOR.inert },
} satisfies Looks;

// By 2 * hpc_queue_accepts_jobs + hpc_queue_starts_jobs.
export const QUEUE_STATES = {
  3: { text: 'Open', color: COLOR.good },
  2: { text: 'Stopped', color: COLOR.bad },
  1: { text: 'Draining', color: COLOR.waiting },
  0: { text: 'Closed', color: COLOR.bad },
} satisfies Looks;

export const EXCEPTIONS = {
  overrun: { text: 'Overrun', color: COLOR.bad },
  idle: { text: 'Idle', color: COLOR.warning },
  underrun: { text: 'Underrun', color: COLOR.waiting },
  stuck: { text: 'Stuck', color: COLOR.bad },
  flapping: { text: 'Flapping', color: COLOR.warning },
} satisfies Looks;

export const HEALTH = {
  1: { text: 'Answers', color: COLOR.good },
  0: { text: 'Failing', color: COLOR.bad },
} satisfies Looks;
