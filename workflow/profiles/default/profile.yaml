cores: all
keep-going: true
rerun-incomplete: true
# Folders are named by content, and the workflow holds an operating-system lock of its own.
rerun-triggers: mtime
nolock: true
# Starting the ILP solver takes longer than most jobs.
scheduler: greedy
quiet: [host, reason, rules]
