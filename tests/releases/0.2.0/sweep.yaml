dataset: datasets/own
max_cost: 1
models:
  - adapter: blind
