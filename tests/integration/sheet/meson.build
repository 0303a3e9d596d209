test_sources = [
  'test_draft.py',
  'test_formats.py',
  'test_import_rules.py',
  'test_misreads.py',
]
