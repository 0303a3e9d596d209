sources += files('plugin.c', 'settings.c', 'types.c')

# Each StrategyType and its file, in the order in which users see them. The first is the default.
strategies = {
  'AUTO_STRATEGY': files('auto.c'),
  'BAYES_STRATEGY': files('bayes.c'),
  'TRUST_REGION_STRATEGY': files('trust_region.c'),
  'RANDOM_STRATEGY': files('random.c'),
  'GA_STRATEGY': files('ga.c'),
  'INDIVIDUAL_STRATEGY': files('evolution_control.c'),
  'GENERATION_STRATEGY': [],
}

each = ''
foreach type, type_sources : strategies
  sources += type_sources
  each += ' X(@0@)'.format(type)
endforeach
configure_file(output: 'list.h', configuration: {'EACH_STRATEGY(X)': each})
