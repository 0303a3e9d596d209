test_sources = [
  'test_browser.py',
  'test_content.py',
  'test_fit_predict.py',
  'test_recommendation.py',
]
