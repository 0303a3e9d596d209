test_sources = [
  'test_candidates.c',
  'test_encoding.c',
  'test_equality.c',
  'test_invalid_spaces.c',
  'test_observation.c',
  'test_permutation.c',
  'test_sampling.c',
]
