test_sources = [
  'test_copies.py',
  'test_edge_cases.py',
  'test_migration.py',
  'test_run.py',
  'test_store.py',
]
