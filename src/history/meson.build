sources += files('curve.c', 'elite_archive.c', 'formulas.c', 'history.c', 'hypervolume.c', 'outputs.c', 'pareto.c', 'range.c', 'margin.c', 'cost.c', 'view.c')
