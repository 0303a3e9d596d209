# Calibrates the reaction A -> B -> C to a synthetic, noisy trace of B, made with k1 = 1.2 and k2 = 0.25.
# The trace shows only the product of `concentration` and `response`, and the report says so.
# docs/side-information.md explains curves.
variables:
  - {name: k1, type: real, min: 0.6, max: 6, scale: log}
  - {name: k2, type: real, min: 0.05, max: 0.5, scale: log}
  - {name: concentration, type: real, min: 0.5, max: 2}
  - {name: response, type: real, min: 0.5, max: 2}

outputs:
  - {name: signal, goal: {least_squares: kinetics.csv}}

objective:
  command: >
    awk -f {config_dir}/kinetics.awk -v k1={k1} -v k2={k2} -v concentration={concentration} -v response={response}

budget: 30
seed: 1
