sources += files('conformance.c', 'strategy_checks.c', 'surrogate_checks.c', 'synthetic_data.c')
