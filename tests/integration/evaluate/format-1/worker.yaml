variables: [{name: x, type: integer, min: 1, max: 4}]
outputs: [{name: y, goal: minimize}, {name: z}]
objective: {worker: sh worker.sh}
strategy: random
budget: 2
