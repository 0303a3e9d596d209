test_sources = [
  'test_balance.c',
  'test_failures.c',
  'test_schedule.c',
  'test_separation.c',
]
