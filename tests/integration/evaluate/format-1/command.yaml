variables: [{name: x, type: integer, min: 1, max: 4}]
outputs: [{name: y, goal: minimize}, {name: z, pattern: 'z = (.*)'}]
objective: {command: sh sim.sh, templates: [deck.txt], files: [mesh.txt], result: out.txt}
strategy: random
budget: 2
