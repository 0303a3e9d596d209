test_sources = [
  'test_commands.py',
  'test_escaping.py',
  'test_terminal_output.py',
]
