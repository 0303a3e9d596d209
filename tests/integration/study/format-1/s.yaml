# stored/ and export.csv were written by gasurr 0.1.0. Never write them again: they stand for the
# studies that users hold.
variables:
  - {name: Temp (°C), type: real, min: 20, max: 140, step: 0.1}
  - {name: rate, type: real, min: 1e-4, max: 1, scale: log}
  - {name: stages, type: integer, min: 1, max: 8}
  - {name: molar, type: ordinal, values: [0.057, 0.1, 0.153]}
  - {name: metal, type: categorical, values: [Co, "007", "=1+1"]}
outputs:
  - {name: yield, goal: maximize}
  - {name: stages used, max: 6}
objective:
  command: [sh, -c, 'test "$0" != Co && echo "$1" "$2"', '{metal}', '{rate}', '{stages}']
strategy: {name: ga, population: 6}
budget: 12
