test_sources = [
  'test_check.c',
  'test_side_information.c',
  'test_study.c',
  'test_threads.c',
]

# These two see only what users get: the public headers and the shared library.
example = executable('reaction', '../../../examples/reaction.c', dependencies: gasurr_dep)
test('library-example', example, suite: suite)
add_languages('cpp', native: false)
headers = executable('library-headers', 'test_headers.cpp', dependencies: gasurr_dep)
test('library-headers', headers, suite: suite)
