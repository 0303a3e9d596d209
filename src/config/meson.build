sources += files(
  'candidates.c',
  'config.c',
  'constraints.c',
  'curve.c',
  'directives.c',
  'escapes.c',
  'node.c',
  'objective.c',
  'override.c',
  'parse.c',
  'plugin.c',
  'problem.c',
  'properties.c',
  'reader.c',
  'sheet_rules.c',
  'strategy.c',
  'words.c',
)
sources += files('comparison.c', 'entries.c', 'problem_list.c', 'sweep.c')
libraries += dependency('yaml-0.1')
sources += files('lab_subset.c')
