test_sources = [
  'test_command_lifecycle.c',
  'test_examples.py',
  'test_format_grid.py',
  'test_objective_changes.py',
  'test_result_integrity.py',
]
