test_sources = [
  'test_table.c',
]
