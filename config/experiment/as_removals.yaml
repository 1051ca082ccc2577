description: Which links does the AS graph lose?
datasets: [as_733]
dataset.read.removals: true
# These differ only in `remove`. As in evolution, a uniform node drops a neighbour that the rule draws.
# Adds mix in `random`, because `degree` alone gives no chance to a node that has lost all its links.
models:
  - uniform: {new: degree + random, inner: degree + random, remove: random}
  - preferential: {new: degree + random, inner: degree + random, remove: {first: random, second: degree}}
  - inverse: {new: degree + random, inner: degree + random, remove: {first: random, second: inverse}}
  - all_three: {new: degree + random, inner: degree + random, remove: {first: random, second: random + degree + inverse}}
  - searched
