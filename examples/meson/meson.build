# Uses an installed gasurr if there is one, and otherwise the subproject in gasurr.wrap.
project('reaction', 'c')

executable(
  'reaction',
  'reaction.c',
  dependencies: dependency('gasurr'),
  override_options: ['c_std=c2x'], # for reaction.c; gasurr's headers need only C99
)
