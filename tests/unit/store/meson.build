test_sources = [
  'test_connection.c',
]
