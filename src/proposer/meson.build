sources += files(
  'balance.c',
  'bayes.c',
  'evolution_control.c',
  'generation_control.c',
  'individual_control.c',
  'local_search.c',
  'niching.c',
  'offspring.c',
  'plugin.c',
  'predictions.c',
  'proposer.c',
  'schedule.c',
)

# The schedule of `auto`: each ProposerType and its file, in order of priority.
auto_schedule = {
  'CENTER_PROPOSER': files('center.c'),
  'INITIAL_DESIGN_PROPOSER': files('initial_design.c'),
  'LEAST_SQUARES_PROPOSER': files('least_squares.c'),
  'TRUST_REGION_PROPOSER': files('trust_region.c', 'trust_region_allocation.c'),
  'CATEGORY_EXPLORATION_PROPOSER': [],
  'RESTART_PROPOSER': files('restart.c'),
  'ACQUISITION_PROPOSER': files('acquisition.c'),
  'MAXIMIN_PROPOSER': files('design.c'),
}

each = ''
foreach type, type_sources : auto_schedule
  sources += type_sources
  each += ' X(@0@)'.format(type)
endforeach
configure_file(output: 'list.h', configuration: {'EACH_AUTO_PROPOSER(X)': each})
