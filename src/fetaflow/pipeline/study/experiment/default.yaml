# Run it with: fetaflow run --study THIS_FOLDER --out results
description: Which rule grew my network?
datasets: [mine] # files in dataset/, here or built in
models: [tuned, mixture] # files in model/, or formulas; random and degree are always added
growth: replay # or empirical, or none
seed: 0
# sweep:
#   dataset.warmup.links: [10, 100]
