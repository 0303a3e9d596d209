# Finds the adsorbent with the highest uptake in a catalogue of 300. Only its rows are proposed, and
# results name the `product`. docs/side-information.md explains `candidates`.
variables:
  - {name: family, type: categorical, values: [carbon, zeolite, silica, framework]}
  - {name: pore size, type: real, min: 0.3, max: 12, scale: log}
  - {name: surface area, type: real, min: 100, max: 5000, scale: log}

candidates: candidates.csv

outputs:
  - {name: uptake, goal: maximize}

objective:
  command: >
    awk -f {config_dir}/candidates.awk -v family={family} -v "pore={pore size}"
    -v "area={surface area}"

budget: 20
seed: 1
