timing_targets = [
  program,
  executable('driver', 'driver.c', dependencies: internal_dep, build_by_default: false),
]
foreach variable_count : ['10', '100']
  timing_targets += shared_module(
    'kiln' + variable_count,
    'plugin.c',
    c_args: '-DVARIABLES=' + variable_count,
    name_prefix: '',
    include_directories: includes,
    dependencies: cc.find_library('m'),
    build_by_default: false,
  )
endforeach
alias_target('timing', timing_targets)
