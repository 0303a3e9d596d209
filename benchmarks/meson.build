executable('formulas', 'quality/formulas.c', dependencies: internal_dep, build_by_default: false)
executable('least_squares', 'quality/least_squares.c', dependencies: internal_dep, build_by_default: false)
executable('outliers', 'quality/outliers.c', dependencies: internal_dep, build_by_default: false)
executable('sources', 'quality/sources.c', dependencies: internal_dep, build_by_default: false)
subdir('quality/surrogates')

executable(
  'evaluators',
  'performance/evaluators.c',
  dependencies: internal_dep,
  build_by_default: false,
)
executable(
  'binding_loop',
  'performance/binding_loop.c',
  dependencies: gasurr_dep,
  build_by_default: false,
)
shared_module(
  'overhead_plugins',
  'performance/overhead_plugins.c',
  name_prefix: '',
  include_directories: includes,
  build_by_default: false,
)
subdir('performance/timing')
