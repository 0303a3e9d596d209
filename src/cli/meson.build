cli_sources = files('main.c', 'help.c', 'interrupt.c', 'option_table.c', 'options.c', 'terminal.c')

# The Python package has it too.
no_blas_pool = files('no_blas_pool.c')
cli_sources += no_blas_pool

# Output shared by the commands.
cli_sources += files('chart.c', 'display.c', 'front.c', 'progress_bar.c', 'result.c', 'summary.c')

# One file for each command.
cli_sources += files('ask.c', 'check.c', 'compare.c', 'export.c', 'fit.c', 'init.c', 'predict.c')
cli_sources += files('report.c', 'run.c', 'serve.c', 'status.c', 'tell.c')
