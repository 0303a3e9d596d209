test_sources = [
  'test_limits.py',
]
