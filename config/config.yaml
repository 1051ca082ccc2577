# The defaults. An experiment, then the command line, can change any of them: see docs/configuration.md.
description: ""
datasets: []
models: [pfp, mixture] # random and degree, the baselines, are always added
growth: replay
seed: 0
tie_orders: 3
export: null
data_folders: [data, ../shared/data]
published: {}
