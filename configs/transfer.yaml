# A new substrate, after campaigns on three others. transfer.awk simulates the reaction.
#
#   gasurr tell configs/transfer.yaml configs/transfer-earlier.csv
#   gasurr run configs/transfer.yaml
variables:
  - name: substrate
    type: categorical
    values: [iodide, bromide, chloride, triflate]
    role: task
    target_value: triflate
  - {name: ligand, type: categorical, values: [XPhos, SPhos, PPh3, dppf]}
  - {name: temp, type: real, min: 20, max: 140, step: 1}
  - {name: loading, type: real, min: 0.5, max: 10, step: 0.1}

outputs:
  - {name: yield, goal: maximize}

objective:
  command: >
    awk -f {config_dir}/transfer.awk -v substrate={substrate} -v ligand={ligand} -v temp={temp}
    -v loading={loading}

budget: 12 # the earlier results do not count
seed: 1
