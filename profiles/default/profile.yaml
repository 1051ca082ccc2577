# Snakemake applies this profile by itself, because it stands beside the Snakefile.

# fetaflow holds a lock of its own, which ends with its process, so a killed run needs no unlocking.
nolock: true
rerun-incomplete: true
# An entry's path already changes with its settings and its code.
rerun-triggers: mtime
show-failed-logs: true
# The default scheduler starts a solver for each decision, which takes longer than most of these jobs.
scheduler: greedy
