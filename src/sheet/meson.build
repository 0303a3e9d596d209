sources += files(
  'csv_reader.c',
  'descriptor_table.c',
  'faults.c',
  'grid.c',
  'header.c',
  'labels.c',
  'likeness.c',
  'numbers.c',
  'numeral.c',
  'page.c',
  'reader.c',
  'table.c',
  'table_values.c',
  'warnings.c',
  'writer.c',
  'xlsx/bench.c',
  'xlsx/cells.c',
  'xlsx/package.c',
  'xlsx/styles.c',
  'xlsx/workbook.c',
)
libraries += [cc.find_library('csv'), cc.find_library('unistring')]
libraries += [dependency('expat'), dependency('libzip'), dependency('xlsxwriter')]
