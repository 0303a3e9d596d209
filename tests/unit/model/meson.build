test_sources = [
  'test_local_gp.c',
  'test_outliers.c',
  'test_predictive_model.c',
]
