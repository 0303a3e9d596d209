sources += files('folds.c', 'output_transform.c', 'plugin.c', 'surrogate.c', 'types.c', 'uncertainty.c')

# The scalar benchmark builds these too, with a solver of its own.
rbf_sources = files(
  'rbf/cluster.c',
  'rbf/glm.c',
  'rbf/network.c',
  'rbf/order_selection.c',
  'rbf/rbf.c',
  'rbf/training.c',
)

# Each SurrogateType and its files, in display order.
surrogates = {
  'RBF_GLM_TYPE': rbf_sources + files('rbf/solve.c'),
  'RBF_DSCL_TYPE': [],
  'GP_TYPE': files('gp/drift.c', 'gp/gp.c', 'gp/hyperparameters.c', 'gp/kernel.c', 'gp/noise_model.c', 'gp/permutation_kernel.c', 'gp/posterior.c', 'gp/vector_gp.c', 'gp/source_weights.c', 'gp/transfer.c'),
  'FOREST_TYPE': files('forest/forest.c', 'forest/tree.c'),
  'GP_MCMC_TYPE': files('gp/mcmc.c'),
  'AUTO_TYPE': files('model_selection.c'),
}

each = ''
foreach type, type_sources : surrogates
  sources += type_sources
  each += ' X(@0@)'.format(type)
endforeach
configure_file(output: 'list.h', configuration: {'EACH_SURROGATE(X)': each})
