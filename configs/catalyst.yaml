# A supported catalyst: at most 4 of 12 elements, in steps of 1% and none below 3%. A synthetic
# formula in catalyst.awk simulates the reactor. docs/config.md explains each key.
variables:
  - {name: Ni, type: integer, min: 0, max: 100}
  - {name: Fe, type: integer, min: 0, max: 100}
  - {name: Co, type: integer, min: 0, max: 100}
  - {name: Mn, type: integer, min: 0, max: 100}
  - {name: Cu, type: integer, min: 0, max: 100}
  - {name: Zn, type: integer, min: 0, max: 100}
  - {name: Mo, type: integer, min: 0, max: 100}
  - {name: Ce, type: integer, min: 0, max: 100}
  - {name: La, type: integer, min: 0, max: 100}
  - {name: Zr, type: integer, min: 0, max: 100}
  - {name: Pd, type: integer, min: 0, max: 20}
  - {name: Pt, type: integer, min: 0, max: 20}
  - name: support
    type: categorical
    values: [Al2O3, SiO2, TiO2, ZrO2, MgO, CeO2, carbon, zeolite]
    descriptors: catalyst-supports.csv
  - {name: loading, type: real, min: 1, max: 20, step: 0.5}
  - {name: promoter, type: categorical, values: [none, K, Cs]}
  - {name: dose, type: real, min: 0.1, max: 3, step: 0.1, when: {promoter: [K, Cs]}}
  - {name: Oven (°C), type: ordinal, values: [350, 450, 550, 650], per_batch: true}

constraints:
  - mixture: {of: [Ni, Fe, Co, Mn, Cu, Zn, Mo, Ce, La, Zr, Pd, Pt], total: 100, at_most: 4, min_if_used: 3}
  - loading * (Pd + 2 * Pt) <= 150 # the cost of the noble metals
  - '{Oven (°C)} + 50 * dose <= 700'
  - forbid: {Co: {min: 1}, support: SiO2}
  - forbid: {support: carbon, Oven (°C): [550, 650]}

start:
  - {Ni: 70, Fe: 30, support: Al2O3, loading: 10, promoter: none, Oven (°C): 450}

outputs:
  - {name: yield, goal: maximize}

objective:
  command: >
    awk -f {config_dir}/catalyst.awk -v ni={Ni} -v fe={Fe} -v co={Co} -v ce={Ce} -v pd={Pd}
    -v support={support} -v loading={loading} -v dose={dose} -v oven={Oven (°C)}

budget: 96
batch: 8 # one plate, and one oven temperature
seed: 1
