%YAML 1.1
---
variables: [{name: !!str x, type: integer, min: -3, max: 9, step: 2}]
outputs: [{name: y, goal: maximize, pattern: '(\d+)', file: log}]
objective:
  command: >-
    sim "{x:3d}" 'a b'
  files: [a]
  templates: b
  result: r
  timeout: 1
  retries: 2
  executor: {type: slurm, options: --time=3}
strategy: {name: bayes, acquisition: ucb, kappa: 2}
jobs: 2
...
