test_sources = [
  'test_config.c',
  'test_config_errors.c',
]
