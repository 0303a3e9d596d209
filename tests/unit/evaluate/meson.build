test_sources = [
  'test_command_io.c',
  'test_in_process.c',
  'test_worker.c',
]

public_headers = include_directories('../../../include')
plugin = shared_module('plugin', 'square_plugin.c', include_directories: public_headers)
newer_plugin = shared_module(
  'newer_plugin',
  'square_plugin.c',
  c_args: '-DABI=99',
  include_directories: public_headers,
)
test_depends = [plugin, newer_plugin]
test_environment += {'PLUGIN': plugin.full_path(), 'NEWER_PLUGIN': newer_plugin.full_path()}
