# Minimises a gearbox's weight under eleven output constraints. The best known weight is 2996.35.
# A built-in problem defines its own variables and outputs; `gasurr check` lists them.
objective: {builtin: speed-reducer}
budget: 300
target: 2999.3 # within 0.1% of the best known
seed: 1
compare:
  repeats: 11
  strategies:
    - {name: ga, population: 30, budget: 1500} # the baseline
    - individual
    - generation
    - {name: bayes, budget: 60}
