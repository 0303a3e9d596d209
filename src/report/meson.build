# A config and a result as text.
sources += files('advice.c', 'description.c')

# The input of a study's report, and its models.
sources += files('data.c', 'model.c')

# The page, and the three reports.
sources += files('html.c', 'comparison.c', 'fit.c', 'study.c')
sources += files('comparison_tables.c', 'result_table.c')

sources += files('plot/axis.c', 'plot/chart.c', 'plot/marks.c', 'plot/markup.c', 'plot/parity.c')
sources += files('plot/limits.c', 'plot/region.c', 'plot/slice.c')
sources += files(
  'sections/constraints.c',
  'sections/contour.c',
  'sections/convergence.c',
  'sections/cross_validation.c',
  'sections/curve.c',
  'sections/failures.c',
  'sections/generations.c',
  'sections/importance.c',
  'sections/pareto_front.c',
  'sections/posterior_snapshots.c',
  'sections/problem.c',
  'sections/progress.c',
  'sections/recommendation.c',
  'sections/runtime_ecdf.c',
  'sections/savings.c',
  'sections/slice.c',
  'sections/sources.c',
  'sections/trials.c',
)
