sources += files('database.c', 'directory.c', 'rows.c')
libraries += dependency('sqlite3')
