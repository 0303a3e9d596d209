test_sources = [
  'test_optimize.c',
]
