# Optimises a simulator. It runs unchanged, with a line of awk in place of your program.
#
#   gasurr check study.yaml --try    # evaluate one point, and show what was run and read
#   gasurr run study.yaml            # optimise; the same command resumes

# The search space.
variables:
  - {name: temp, type: real, min: 20, max: 140, step: 0.5}
  - {name: rate, type: real, min: 0.001, max: 1, scale: log}
  - {name: stages, type: integer, min: 1, max: 8}
  - {name: metal, type: categorical, values: [Co, Ni, Pd]}

# The measured outputs. Each pattern finds its number in what the program prints, and the last match
# counts. Add `file: run.log` to read a file instead. Without patterns, the last line printed is
# the response: numbers in this order, or a JSON object.
outputs:
  - {name: yield, goal: maximize, pattern: 'yield\s*=\s*(\S+)'}
  - {name: pressure, max: 40, pattern: 'pressure\s*=\s*(\S+)'} # an output constraint

objective:
  # Runs once for each point, in its own directory and without a shell. Yours may look like:
  #   command: ./simulate --temp {temp} input.txt
  command: >
    awk -v t={temp} -v r={rate} -v n={stages} -v m={metal} 'BEGIN {
    print "yield =", 70 + 3 * n + 5 * (m == "Pd") - (t - 95) ^ 2 / 200 - log(r / 0.05) ^ 2;
    print "pressure =", t / 4 + 4 * n }'
  # templates: [input.txt]    # written to that directory with each {temp} filled in
  # files: [mesh.dat]         # copied there unchanged
  # executor: {type: slurm, options: [--time=30]}
  timeout: 3600 # seconds, after which a trial has failed

budget: 40 # evaluations; raise it and run again to resume
jobs: 1 # concurrent evaluations
