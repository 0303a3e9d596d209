sources += files('failure_classifier.c', 'marginal_density.c', 'model_set.c', 'noise.c', 'outliers.c', 'output_model.c', 'scaling.c', 'search_context.c', 'training_subset.c', 'typing_errors.c')
