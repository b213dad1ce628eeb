# Every key is optional; configuration.md in the manual lists them.
# After a change: systemctl reload batchsight

#exceptions:
#  overrun: {after: 72h}
#  queues:
#    debug:
#      overrun: {after: 30m}

#labels:
#  drop: [name]

# For batchsight-digest.timer; see digest.md.
#digest:
#  from: Research Computing <hpc@example.org>
#  domain: example.org
#  smtp: {url: "smtp://mail.example.org:587"}
