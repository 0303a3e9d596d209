test_sources = [
  'test_problems.c',
]
