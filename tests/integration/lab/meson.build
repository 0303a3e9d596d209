test_sources = [
  'test_ask_tell.py',
  'test_campaign.py',
  'test_fallbacks.py',
  'test_libreoffice.py',
  'test_outputs.py',
  'test_round_trip.py',
  'test_typing_errors.py',
  'test_workbooks.py',
]
