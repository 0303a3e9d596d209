variables: [{name: x, type: integer, min: 1, max: 4}]
outputs: [{name: y, goal: minimize}, {name: z}]
objective: {table: table.csv}
strategy: random
budget: 2
