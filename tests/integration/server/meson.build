test_sources = [
  'test_api.py',
  'test_browser.py',
  'test_safety.py',
]
