test_sources = [
  'test_libraries.py',
  'test_tables.c',
]
