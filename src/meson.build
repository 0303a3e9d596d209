includes = include_directories('.', '../include')

# Meson 1.0 does not find GCC 16's OpenMP.
openmp = declare_dependency(compile_args: '-fopenmp', link_args: '-fopenmp')

# Each layer adds its own sources and libraries. OpenBLAS stands before GSL so that its CBLAS wins.
sources = []
libraries = [dependency('openblas'), dependency('gsl'), cc.find_library('m'), openmp]

# A layer includes only those before it.
foreach layer : [
  'base',
  'numeric',
  'space',
  'history',
  'ga',
  'surrogate',
  'model',
  'acquisition',
  'proposer',
  'strategy',
  'analysis',
  'optimizer',
  'conformance',
  'problems',
  'system', # no layer before this one touches a file or a process
  'sheet',
  'config',
  'evaluate',
  'store',
  'report',
  'study',
  'server',

]
  subdir(layer)
endforeach

# Tests and the program link the archive, so they reach what the shared library hides.
archive = static_library(
  'gasurr',
  sources,
  include_directories: includes,
  dependencies: libraries,
  gnu_symbol_visibility: 'hidden',
  pic: true,
  override_options: c23,
)

exports = meson.current_source_dir() / 'exports.map'
public_only = '-Wl,--version-script=' + exports
shared = shared_library(
  'gasurr',
  link_whole: archive,
  dependencies: libraries,
  link_args: public_only,
  link_depends: exports,
  version: '1.0.0', # the soname has the first number; raise it when a released struct or call changes
  install: true,
)
internal_dep = declare_dependency(
  link_with: archive,
  include_directories: includes,
  dependencies: libraries,
)
gasurr_dep = declare_dependency(link_with: shared, include_directories: '../include')

subdir('cli')
