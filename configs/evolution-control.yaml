# Both kinds of evolution control against a plain GA and their matched controls (surrogate: none),
# on six shifted and rotated problems. See docs/comparisons.md.
budget: 200
seed: 1
compare:
  repeats: 11
  problems:
    - {builtin: ellipsoid, dimension: 10, instance: 1}
    - {builtin: rosenbrock, dimension: 10, instance: 2}
    - {builtin: ackley, dimension: 10, instance: 3}
    - {builtin: griewank, dimension: 10, instance: 4}
    - {builtin: rastrigin, dimension: 5, instance: 5}
    - {builtin: levy, dimension: 6, instance: 6, mixed: true}
  strategies:
    - ga # the baseline
    - {name: individual, sweep: {evaluated: [4, 16], surrogate: [rbf-glm, none]}}
    - {name: generation, sweep: {surrogate: [rbf-glm, gp, none]}}
