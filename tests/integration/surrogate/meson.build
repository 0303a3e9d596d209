test_sources = [
  'test_long_series.c',
]
