test_sources = [
  'test_conformance.c',
  'test_forest.c',
  'test_gp.c',
  'test_output_transform.c',
  'test_rbf.c',
  'test_transfer.c',
  'test_vector_gp.c',
]
