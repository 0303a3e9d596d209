sources += files(
  'attempt.c',
  'attempt_outputs.c',
  'builtin.c',
  'callback.c',
  'code_files.c',
  'command.c',
  'evaluator.c',
  'files.c',
  'fingerprint.c',
  'format.c',
  'format_grid.c',
  'function.c',
  'implementation.c',
  'imports.c',
  'inputs.c',
  'job.c',
  'journal.c',
  'local.c',
  'output_parser.c',
  'pattern.c',
  'placeholders.c',
  'plugin.c',
  'process.c',
  'program.c',
  'recovery.c',
  'response.c',
  'slurm.c',
  'slurm_queue.c',
  'table.c',
  'text.c',
  'worker.c',
)
libraries += [dependency('jansson'), dependency('libpcre2-8'), dependency('threads')]

# The library carries this program inside it, so that nothing needs to be installed beside it.
supervisor = executable(
  'supervisor',
  'supervisor.c',
  override_options: c23 + ['b_sanitize=none', 'b_coverage=false'],
)
sources += custom_target(
  input: ['supervisor_image.c.in', supervisor],
  output: 'supervisor_image.c',
  command: ['cp', '@INPUT0@', '@OUTPUT@'],
)
