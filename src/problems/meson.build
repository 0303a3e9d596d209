sources += files('goldstein.c', 'problems.c', 'speed_reducer.c', 'valero.c', 'wavy.c')
sources += files('instance.c', 'permutation_problems.c', 'test_functions.c')
