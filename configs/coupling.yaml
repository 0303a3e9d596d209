# A cross-coupling whose wells may cost at most 15 each, optimised for profit. A synthetic formula in
# coupling.awk simulates the yield. docs/side-information.md explains properties and formulas.
variables:
  - name: ligand
    type: categorical
    values: [XPhos, SPhos, dppf, PPh3]
    properties: {price: {XPhos: 11, SPhos: 7.5, dppf: 2.2, PPh3: 0.4}} # for each mol%
  - {name: loading, type: real, min: 0.5, max: 5, step: 0.1}
  - {name: temperature, type: real, min: 40, max: 120, step: 1}

outputs:
  - {name: yield, range: [0, 100]}
  - {name: price, formula: ligand.price * loading, max: 15} # exact, so no well exceeds it
  - {name: profit, formula: 0.8 * yield - price, goal: maximize} # through the model of the yield

objective:
  command: awk -f {config_dir}/coupling.awk -v ligand={ligand} -v loading={loading} -v temperature={temperature}

budget: 24
seed: 1
