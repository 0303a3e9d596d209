sources += files('advice.c', 'ask.c', 'fidelity.c', 'level_restart.c', 'noise_probe.c', 'proposal.c', 'optimize.c', 'optimizer.c', 'per_batch.c', 'queue.c')
