# Optimises experiments that you run yourself, a plate at a time.
#
#   gasurr tell lab.yaml earlier.xlsx          # optional: start from results that you have
#   gasurr ask lab.yaml --sheet plate-1.xlsx   # the next experiments
#   gasurr tell lab.yaml plate-1.xlsx          # once the results are filled in
#   gasurr status lab.yaml                     # the best so far, and what is still open

# The search space. Give each number the step to which you can set it.
variables:
  - {name: temp, type: real, min: 40, max: 120, step: 5}
  - {name: hours, type: ordinal, values: [1, 2, 4, 8, 16]}
  - {name: equivalents, type: real, min: 1, max: 3, step: 0.1}
  - {name: solvent, type: categorical, values: [THF, toluene, DMF, MeCN]}
  # A variable that joins later says what it was in the trials so far:
  # - {name: base, type: categorical, values: [K2CO3, CsF], before: K2CO3}
  # One value for a whole plate:
  # - {name: stirring, type: ordinal, values: [300, 600], per_batch: true}

# The measured outputs. Each gets a column to fill in.
outputs:
  - {name: yield, goal: maximize}
  # - {name: impurity, max: 2}   # an output constraint
  # - {name: colour}             # only recorded; may be text

# No proposed experiment violates these input constraints.
# constraints:
#   - forbid: {solvent: THF, temp: {min: 70}}

batch: 8 # experiments on one sheet; `ask -n 24` gives another number
