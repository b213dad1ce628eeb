# Every key is optional; configuration.md in the manual lists them.
# After a change: systemctl reload batchsight

#exceptions:
#  overrun: {after: 72h}
#  queues:
#    debug:
#      overrun: {after: 30m}

#labels:
#  drop: [name]
