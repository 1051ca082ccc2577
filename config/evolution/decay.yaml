# The decay paper's set-up, and `matching` beside its three deletion rules.
steps: 300
add: 1000
delete: 1000
deletion: [inverse, preferential, uniform, matching]
seeds: 5
bases:
  barabasi_albert: {nodes: 10000, model: degree}
  bianconi_barabasi: {nodes: 10000, model: 'degree * attribute("fitness")', fitness: uniform}
  relevance: {nodes: 10000, model: 'degree * attribute("fitness") * linear_decay(0.001, floor=0.01)', fitness: uniform}
# Its negative attempts (section 5.1). It gives them no rate or deletion rule; they came before its inverse one.
variants:
  momentum drift: {bases: bianconi_barabasi, deletion: [preferential, matching], drift: momentum}
  linear drift: {bases: bianconi_barabasi, deletion: [preferential, matching], drift: linear}
  log drift: {bases: bianconi_barabasi, deletion: [preferential, matching], drift: log}
  exponential drift: {bases: bianconi_barabasi, deletion: [preferential, matching], drift: exponential}
