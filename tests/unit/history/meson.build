test_sources = [
  'test_hypervolume.c',
  'test_elite_archive.c',
]
