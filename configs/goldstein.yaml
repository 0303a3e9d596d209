# A smooth function whose shape depends on two categorical variables. The minimum is 38.0847.
# A built-in problem defines its own variables and outputs; `gasurr check` lists them.
objective: {builtin: goldstein}
budget: 150
target: 38.12 # within 0.1% of the minimum
seed: 1
compare:
  repeats: 11
  strategies:
    - {name: ga, population: 20, budget: 500} # the baseline
    - individual
    - generation
    - {name: bayes, budget: 60}
