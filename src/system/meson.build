sources += files('atomic_file.c', 'clock.c', 'file.c', 'library.c')
