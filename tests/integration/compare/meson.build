test_sources = [
  'test_compare.py',
  'test_generations.py',
  'test_problems.py',
]
