variables:
  - {name: temp, type: real, min: 20, max: 140, step: 0.5}
  - {name: Rate (1/s), type: real, min: 1e-4, max: 1, scale: log}
  - {name: n, type: integer, min: 1, max: 8, before: 1}
  - {name: molar, type: ordinal, values: [0.057, 0.1, 0.153]}
  - {name: metal, type: categorical, values: [Co, Ni, Pd], descriptors: metals.csv}
  - {name: code, type: categorical, values: ["007", "1.0", "1", "true", 5%, 1/2, "=1", é]}
  - {name: dose, type: real, min: -5, max: 5, when: {metal: [Pd]}}
outputs:
  - {name: yield, goal: maximize}
  - {name: p, max: 40, pattern: 'p\s*=\s*(\S+)'}
  - {name: colour}
  - {name: remark, pattern: '^say(?: (.*)|: (\w+))$'}
objective: {command: "sim {temp}"}
strategy: random
seed: 1
