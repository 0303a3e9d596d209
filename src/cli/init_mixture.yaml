# Optimises a formulation. It runs unchanged, with a line of awk in place of your measurement.
#
#   gasurr check study.yaml    # describe the space, and count its points
#   gasurr run study.yaml      # optimise; the same command resumes

# Each component has its own bounds and step. One with a min of 0 may be omitted.
variables:
  - {name: resin, type: real, min: 30, max: 70, step: 1}
  - {name: chalk, type: real, min: 0, max: 40, step: 1}
  - {name: talc, type: real, min: 0, max: 40, step: 1}
  - {name: mica, type: real, min: 0, max: 20, step: 0.5}
  - {name: silica, type: real, min: 0, max: 20, step: 0.5}
  - {name: cure, type: categorical, values: [air, oven]}
  - {name: minutes, type: integer, min: 10, max: 60, step: 5, when: {cure: [oven]}} # else inactive
  # - {name: humidity, type: ordinal, values: [30, 60], per_batch: true} # one value for a batch

# No proposed point violates these input constraints.
constraints:
  - mixture: {of: [resin, chalk, talc, mica, silica], total: 100, at_most: 4, min_if_used: 3}
  - 4 * resin + chalk + 2 * talc + 6 * mica + 5 * silica <= 320 # the cost
  - forbid: {cure: air, silica: {min: 10}}

# Tried first, such as the current composition. Omitted components are 0.
start:
  - {resin: 60, chalk: 40, cure: air}

outputs:
  - {name: hardness, goal: maximize}

objective:
  # An inactive variable expands to an empty string.
  command: >
    awk -v r={resin} -v t={talc} -v m={mica} -v s={silica} -v n={minutes} 'BEGIN {
    print 50 - (r - 52) ^ 2 / 20 + t * m / 40 + sqrt(s) + n * (70 - n) / 200 }'

budget: 40 # evaluations; raise it and run again to resume
batch: 4 # points proposed together
