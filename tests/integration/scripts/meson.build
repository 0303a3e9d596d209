test_sources = [
  'test_cycles.py',
  'test_layers.py',
]
