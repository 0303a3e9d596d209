budget: 20
compare:
  problems: [{builtin: levy, dimension: 4, instance: 2, mixed: true}, {builtin: wavy, name: w, target: 1}]
  strategies:
    - {name: individual, label: i, sweep: {surrogate: [gp, none], budget: [10, 30]}}
    - {curves: other.csv, budget: 5}
