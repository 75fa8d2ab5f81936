cores: all
keep-going: true
rerun-incomplete: true
# What is up to date goes by content, and a run holds an operating-system lock of its own.
rerun-triggers: mtime
nolock: true
# Starting the ILP solver takes longer than most jobs.
scheduler: greedy
quiet: [host]
