test_sources = [
  'test_settings.c',
]
