// One name and one colour for each state, on every dashboard. Keys are label values.

export interface Look {
  text: string;
  color: string;
  /** In a graph: a line over the stack, and no part of it. */
  overlay?: boolean;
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
  pink: '#e377c2',
  teal: '#2ab7b7',
  plain: 'text',
} as const;

export const JOB_STATES = {
  running: { text: 'Running', color: COLOR.busy },
  starting: { text: 'Starting', color: 'super-light-blue' },
  completing: { text: 'Completing', color: 'dark-blue' },
  suspended: { text: 'Suspended', color: COLOR.planned },
  pending: { text: 'Pending', color: COLOR.waiting },
  error: { text: 'Error', color: COLOR.bad },
  unknown: { text: 'Unknown', color: COLOR.inert },
} satisfies Looks;

/** Only one job's own series have `finished`. */
export const LISTED_JOB_STATES = {
  ...JOB_STATES,
  finished: { text: 'Finished', color: COLOR.inert },
} satisfies Looks;

export const OUTCOMES = {
  completed: { text: 'Completed', color: COLOR.good },
  failed: { text: 'Failed', color: COLOR.bad },
  timeout: { text: 'Timed out', color: COLOR.warning },
  out_of_memory: { text: 'Out of memory', color: COLOR.pink },
  node_failure: { text: 'Node failure', color: 'dark-purple' },
  preempted: { text: 'Preempted', color: COLOR.teal },
  requeued: { text: 'Requeued', color: COLOR.waiting },
  cancelled: { text: 'Cancelled', color: COLOR.inert },
} satisfies Looks;

export const REASON_CLASSES = {
  resources: { text: 'Resources', color: COLOR.warning },
  priority: { text: 'Priority', color: COLOR.waiting },
  limit: { text: 'Limit', color: '#a352cc' },
  license: { text: 'Licence', color: COLOR.pink },
  dependency: { text: 'Dependency', color: COLOR.teal },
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

export const POWER_STATES = {
  on: { text: 'On', color: COLOR.good },
  starting: { text: 'Starting', color: 'super-light-blue' },
  stopping: { text: 'Stopping', color: COLOR.planned },
  off: { text: 'Off', color: COLOR.inert },
} satisfies Looks;

export const IN_USE = { used: { text: 'Used', color: COLOR.plain, overlay: true } } satisfies Looks;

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
  stuck: { text: 'Stuck', color: 'dark-red' },
  idle: { text: 'Idle', color: 'dark-orange' },
  idle_gpu: { text: 'Idle GPU', color: 'light-orange' },
  very_low_efficiency: { text: 'Very inefficient', color: 'super-light-red' },
  low_efficiency: { text: 'Inefficient', color: COLOR.waiting },
  memory_limit: { text: 'Memory limit', color: COLOR.planned },
  underrun: { text: 'Underrun', color: '#a9744f' },
  flapping: { text: 'Flapping', color: COLOR.pink },
  dependency: { text: 'Dependency', color: COLOR.teal },
} satisfies Looks;

export const SEVERITIES = {
  critical: { text: 'Critical', color: COLOR.bad },
  warning: { text: 'Warning', color: COLOR.warning },
  info: { text: 'Info', color: COLOR.inert },
} satisfies Looks;

export const HEALTH = {
  1: { text: 'Up', color: COLOR.good },
  0: { text: 'Failing', color: COLOR.bad },
} satisfies Looks;

// A limit goes by the name of its setting in SchedulerParameters.
export const CYCLE_EXITS = {
  main: {
    end_job_queue: { text: 'Reached the last job', color: COLOR.good },
    licenses: { text: 'Blocked on licences', color: COLOR.pink },
    default_queue_depth: { text: 'default_queue_depth', color: COLOR.waiting },
    max_job_start: { text: 'sched_max_job_start', color: COLOR.busy },
    max_rpc_cnt: { text: 'max_rpc_cnt', color: COLOR.warning },
    max_sched_time: { text: 'max_sched_time', color: COLOR.bad },
  },
  backfill: {
    end_job_queue: { text: 'Reached the last job', color: COLOR.good },
    state_changed: { text: 'Jobs or nodes changed', color: COLOR.inert },
    bf_max_job_test: { text: 'bf_max_job_test', color: COLOR.waiting },
    bf_max_job_start: { text: 'bf_max_job_start', color: COLOR.busy },
    bf_node_space_size: { text: 'bf_node_space_size', color: COLOR.warning },
    bf_max_time: { text: 'bf_max_time', color: COLOR.bad },
  },
} satisfies Record<string, Looks>;

export const CLOUD_EVENTS = {
  start_requested: { text: 'Start requested', color: 'super-light-blue' },
  ready: { text: 'Ready', color: COLOR.good },
  stop_requested: { text: 'Stop requested', color: COLOR.planned },
  stopped: { text: 'Stopped', color: COLOR.inert },
  start_failed: { text: 'Start failed', color: COLOR.warning },
  lost: { text: 'Lost', color: COLOR.bad },
} satisfies Looks;

export const CLOUD_ACTIVITIES = {
  busy: { text: 'Busy', color: COLOR.busy },
  booting: { text: 'Booting', color: 'super-light-blue' },
  idle: { text: 'Idle', color: COLOR.good },
  stopping: { text: 'Stopping', color: COLOR.planned },
  unavailable: { text: 'Unavailable', color: COLOR.bad },
} satisfies Looks;

/** A line over a stack, such as its limit. */
export const line = (text: string, color: string = COLOR.plain): Look => ({ text, color, overlay: true });
