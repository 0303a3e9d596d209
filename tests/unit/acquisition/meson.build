test_sources = [
  'test_acquisition.c',
  'test_ehvi.c',
  'test_optimize.c',
]
