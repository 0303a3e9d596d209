#include "study/compare/curves_file.h"

#include "sheet/csv_writer.h"

#include <math.h>

static bool needs_row(const double *curve, size_t n, size_t budget) {
    return (!isnan(curve[n]) && (n == 0 || curve[n] != curve[n - 1])) || n + 1 == budget;
}

// `problem` is nullptr in a file without that column.
static void write_best_rows(CsvWriter *writer, const gasurr_standing *standing, uint64_t seed,
                            const char *problem) {
    for (size_t r = 0; r < standing->repeats; r++) {
        const double *curve = &standing->values[r * standing->budget];
        for (size_t n = 0; n < standing->budget; n++) {
            if (!needs_row(curve, n, standing->budget)) {
                continue;
            }
            csv_put_text(writer, standing->label);
            csv_put_number(writer, (double)r + 1);
            csv_put_number(writer,
                           standing->imported ? NAN : (double)comparison_derive_seed(seed, r));
            csv_put_number(writer, (double)n + 1);
            csv_put_number(writer, curve[n]);
            if (problem) {
                csv_put_text(writer, problem);
            }
            csv_end_row(writer);
        }
    }
}

void curves_file_write_best(FILE *file, const Config *config, const gasurr_comparison *comparison) {
    CsvWriter writer = {.file = file};
    fprintf(file, "strategy,repeat,seed,evaluations,best%s", config->problems ? ",problem" : "");
    csv_end_row(&writer);
    for (size_t p = 0; p < comparison_count_problems(comparison); p++) {
        const gasurr_comparison *result = comparison_get_problem(comparison, p);
        for (size_t i = 0; i < result->count; i++) {
            write_best_rows(&writer, &result->standings[i], comparison->seed,
                            config->problems ? result->name : nullptr);
        }
    }
}

// IOHanalyzer aligns a strategy's runs by their evaluation counts and fills a gap with the run's
// final value, so every run needs a row wherever any has one.
static void write_aligned_rows(CsvWriter *writer, const Config *problem,
                               const gasurr_standing *standing) {
    bool is_maximized = outputs_get_metric_sign(&problem->outputs) > 0;
    for (size_t n = 0; n < standing->budget; n++) {
        bool has_row = false;
        for (size_t r = 0; r < standing->repeats; r++) {
            has_row |= needs_row(&standing->values[r * standing->budget], n, standing->budget);
        }
        for (size_t r = 0; has_row && r < standing->repeats; r++) {
            double value = standing->values[r * standing->budget + n];
            csv_put_number(writer, (double)n + 1);
            csv_put_literal(writer, !isnan(value)  ? number_format(value).text
                                    : is_maximized ? "-Inf"
                                                   : "Inf");
            csv_put_text(writer, problem->name);
            csv_put_text(writer, standing->label);
            csv_put_number(writer, (double)problem->space.variable_count);
            csv_put_number(writer, (double)r + 1);
            csv_end_row(writer);
        }
    }
}

void curves_file_write_iohanalyzer(FILE *file, const Config *config,
                                   const gasurr_comparison *comparison) {
    CsvWriter writer = {.file = file};
    fputs("evaluations,best,problem,strategy,dimension,repeat", file);
    csv_end_row(&writer);
    for (size_t p = 0; p < comparison_count_problems(comparison); p++) {
        const gasurr_comparison *result = comparison_get_problem(comparison, p);
        for (size_t i = 0; i < result->count; i++) {
            write_aligned_rows(&writer, config_get_problem(config, p), &result->standings[i]);
        }
    }
}

void curves_file_write_ecdf(FILE *file, const Config *, const gasurr_comparison *comparison) {
    CsvWriter writer = {.file = file};
    fputs("problem,strategy,evaluations,fraction", file);
    csv_end_row(&writer);
    for (size_t p = 0; p < comparison_count_problems(comparison); p++) {
        const gasurr_comparison *result = comparison_get_problem(comparison, p);
        for (size_t i = 0; i < result->count; i++) {
            const gasurr_standing *standing = &result->standings[i];
            for (size_t n = 0; n < standing->budget; n++) {
                if (needs_row(standing->runtime_ecdf, n, standing->budget)) {
                    csv_put_text(&writer, result->name);
                    csv_put_text(&writer, standing->label);
                    csv_put_number(&writer, (double)n + 1);
                    csv_put_number(&writer, standing->runtime_ecdf[n]);
                    csv_end_row(&writer);
                }
            }
        }
    }
}
