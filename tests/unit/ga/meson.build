test_sources = [
  'test_operators.c',
]
