# Computes from plain arrays and predictors. The report and the commands render the results.
sources += files(
  'comparison.c',
  'cross_validation.c',
  'curve_quartiles.c',
  'failure_groups.c',
  'feasibility_map.c',
  'fit_quality.c',
  'forecast.c',
  'generation_log.c',
  'importance.c',
  'observations.c',
  'perturbation.c',
  'posterior_snapshot.c',
  'progress.c',
  'prospects.c',
  'rare_levels.c',
  'rank_test.c',
  'recommendation.c',
  'runtime_ecdf.c',
  'scores.c',
  'slice.c',
)
sources += files('profile.c')
