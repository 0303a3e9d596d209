test_sources = [
  'test_plot.c',
]
