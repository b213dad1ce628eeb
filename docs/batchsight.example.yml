# An example for --config.file. Every key is optional; see configuration.md.
exceptions:
  overrun:
    after: 72h
    grace: 5m
  queues:
    debug:
      overrun: {after: 30m}

host_groups:
  bigmem: 'mem\d+'
  rack1: ['cpu0[0-3]\d', 'gpua.*']

labels:
  drop: [name]

sources:
  fairshare: {interval: 15m}

billing:
  cpu: 1
  gpu: 20

budgets:
  physics: {account: physics, limit: 500000, renew: quarterly}
