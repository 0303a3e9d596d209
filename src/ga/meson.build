sources += files(
  'crossover.c',
  'evolution.c',
  'mixture_operators.c',
  'mutation.c',
  'operators.c',
  'options.c',
  'permutation_operators.c',
)
