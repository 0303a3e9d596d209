test_sources = [
  'test_number.c',
  'test_state.c',
]
