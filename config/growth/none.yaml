# Scores and fits only.
replicates: 0
