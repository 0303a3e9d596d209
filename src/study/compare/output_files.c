#include "study/compare/output_files.h"

#include "evaluate/files.h"
#include "report/comparison_tables.h"
#include "study/compare/curves_file.h"
#include "system/atomic_file.h"

#include <unistd.h>

static const struct {
    const char *name;
    void (*write)(FILE *file, const Config *config, const gasurr_comparison *comparison);
} CURVE_FILES[] = {
    {"curves.csv", curves_file_write_best},
    {"iohanalyzer.csv", curves_file_write_iohanalyzer},
    {"runtime_ecdf.csv", curves_file_write_ecdf},
};

static const struct {
    const char *name;
    void (*build)(ResultTable *table, const gasurr_comparison *comparison);
} TABLES[] = {
    {"summary", comparison_tables_build_summary},
    {"controls", comparison_tables_build_controls},
    {"pairwise_tests", comparison_tables_build_tests},
    {"mean_ranks", comparison_tables_build_ranks},
};

// A table without rows removes the file of an earlier comparison.
static gasurr_status save_table(const ResultTable *table, const char *path,
                                void (*write)(FILE *, const ResultTable *), gasurr_error *error) {
    TRY(arena_check(table->arena, error));
    if (!table->row_count) {
        return unlink(path) == 0 || errno == ENOENT ? GASURR_OK : report_write_error(path, error);
    }
    AtomicFile file;
    TRY(atomic_file_open(&file, path, error));
    write(file.stream, table);
    return atomic_file_commit(&file, GASURR_OK, error);
}

static gasurr_status write_tables(const char *directory, const gasurr_comparison *comparison,
                                  gasurr_error *error) {
    TRY(file_make_directories(directory) ? GASURR_OK : report_write_error(directory, error));
    for (size_t i = 0; i < COUNT_OF(TABLES); i++) {
        SCRATCH(scratch);
        ResultTable table = {.arena = &scratch};
        TABLES[i].build(&table, comparison);
        TRY(save_table(&table, arena_format(&scratch, "%s/%s.csv", directory, TABLES[i].name),
                       result_table_write_csv, error));
        TRY(save_table(&table, arena_format(&scratch, "%s/%s.tex", directory, TABLES[i].name),
                       result_table_write_latex, error));
    }
    return GASURR_OK;
}

gasurr_status output_files_write(const char *directory, const Config *config,
                                 const gasurr_comparison *comparison, gasurr_error *error) {
    SCRATCH(scratch);
    const char *table_directory = arena_format(&scratch, "%s/tables", directory);
    for (size_t i = 0; i < COUNT_OF(CURVE_FILES); i++) {
        const char *path = arena_format(&scratch, "%s/%s", directory, CURVE_FILES[i].name);
        TRY(arena_check(&scratch, error));
        AtomicFile file;
        TRY(atomic_file_open(&file, path, error));
        CURVE_FILES[i].write(file.stream, config, comparison);
        TRY(atomic_file_commit(&file, GASURR_OK, error));
    }
    locale_t host_locale = uselocale(get_c_locale());
    gasurr_status status = write_tables(table_directory, comparison, error);
    uselocale(host_locale);
    return status;
}
