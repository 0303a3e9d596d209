sources += files(
  'arena.c',
  'caller.c',
  'error.c',
  'json_writer.c',
  'names.c',
  'number.c',
  'number_format.c',
  'options.c',
  'random.c',
  'state.c',
  'text_stream.c',
  'version.c',
)
