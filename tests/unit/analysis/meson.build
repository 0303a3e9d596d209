test_sources = [
  'test_comparison.c',
  'test_model_analysis.c',
  'test_scores.c',
  'test_statistics.c',
]
