# The idle threads of OpenBLAS would otherwise still spin during the first fit, and count as its time.
executable('driver', 'driver.c', no_blas_pool, dependencies: internal_dep, build_by_default: false)

# The same RBF sources at the same optimisation level, without vectors and on GSL's own CBLAS.
executable(
  'driver-scalar',
  'driver.c',
  'scalar.c',
  rbf_sources,
  files(
    '../../../src/base/arena.c',
    '../../../src/base/error.c',
    '../../../src/base/random.c',
    '../../../src/space/point_set.c',
    '../../../src/surrogate/folds.c',
    '../../../src/surrogate/uncertainty.c',
    '../../../src/surrogate/surrogate.c',
  ),
  c_args: [
    '-fno-tree-vectorize',
    '-Wno-unknown-pragmas',
    '-include', meson.current_source_dir() / 'scalar.h',
  ],
  include_directories: includes,
  dependencies: [
    dependency('openblas').partial_dependency(compile_args: true),
    dependency('gsl'),
    cc.find_library('m'),
  ],
  build_by_default: false,
)
