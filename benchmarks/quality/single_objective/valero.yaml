# How soon the default strategy reaches 533 on Valero.
objective: {builtin: valero}
target: 533
budget: 300
seed: 4242
compare: {repeats: 21, strategies: [auto]}
