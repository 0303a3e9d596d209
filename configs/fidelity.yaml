# A cooling fin, simulated on a coarse, a medium or a fine mesh. Only the fine one counts.
variables:
  - {name: length, type: real, min: 10, max: 200}
  - {name: base, type: real, min: 0.2, max: 5}
  - {name: taper, type: real, min: 0, max: 0.9}
  - {name: cells, type: ordinal, values: [4, 16, 64], role: fidelity, target_value: 64}

outputs:
  - {name: merit, goal: maximize}

objective:
  command: >
    awk -f {config_dir}/fidelity.awk -v length_={length} -v base={base} -v taper={taper}
    -v cells={cells}

cost: cells / 64 # or `duration`, to count the seconds that each trial takes
cost_budget: 10
seed: 1
