test_sources = [
  'test_auto.c',
  'test_curves.py',
  'test_evolution_control.c',
  'test_formulas.py',
  'test_multi_objective.py',
  'test_noise.c',
  'test_objectives.c',
  'test_roles.py',
  'test_sources.c',
  'test_spaces.c',
  'test_strategies.c',
  'test_trust_region.c',
]
