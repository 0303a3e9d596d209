#include "study/compare/curves_import.h"

#include "base/number_format.h"
#include "sheet/column.h"
#include "sheet/csv_writer.h"
#include "sheet/reader.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

constexpr size_t MAX_LISTED_ITEMS = 8; // in one message

enum { COLUMN_REPEAT, COLUMN_EVALUATIONS, COLUMN_BEST, COLUMN_STRATEGY, COLUMN_PROBLEM };
static const ExpectedColumn COLUMNS[] = {{"repeat", "repeat", false},
                                         {"evaluations", "evaluations", false},
                                         {"best", "best", false},
                                         {"strategy", "strategy", true},
                                         {"problem", "problem", true}};

typedef struct {
    const char *problem;
    double repeat, evaluations, best;
    size_t row; // in the grid
} CurvePoint;

typedef struct {
    const Config *config;
    size_t entry;
    const char *label;
    Grid grid;
    size_t header_row, columns[COUNT_OF(COLUMNS)];
    CurvePoint *points; // sorted by problem, repeat and evaluations
    size_t point_count;
    Warnings *warnings;
    gasurr_error *error;
} Importer;

#define report_cell(importer, row, column, ...)                                                    \
    (error_set((importer)->error, GASURR_INVALID, __VA_ARGS__),                                    \
     grid_add_error_location(&(importer)->grid, row, (importer)->columns[column],                  \
                             (importer)->error),                                                   \
     GASURR_INVALID)

static const char *get_cell(const Importer *importer, size_t row, size_t column) {
    return csv_strip_apostrophe(grid_get_text(&importer->grid, row, importer->columns[column]));
}

static gasurr_status read_point(Importer *importer, size_t row, CurvePoint *point) {
    *point = (CurvePoint){get_cell(importer, row, COLUMN_PROBLEM), .best = NAN, .row = row};
    double *fields[] = {&point->repeat, &point->evaluations, &point->best};
    for (size_t column = 0; column < COUNT_OF(fields); column++) {
        const char *text = get_cell(importer, row, column);
        if (!(column == COLUMN_BEST && cell_text_is_blank(text)) &&
            !(number_parse(text, fields[column]) && isfinite(*fields[column]))) {
            return report_cell(importer, row, column,
                               "%s: expected a finite number, found \"%.80s\"",
                               COLUMNS[column].name, text);
        }
    }
    if (point->evaluations < 1 || point->evaluations != floor(point->evaluations) ||
        point->evaluations > MAX_COMPARISON_EVALUATIONS) {
        return report_cell(importer, row, COLUMN_EVALUATIONS,
                           "evaluations: expected an integer from 1 to %zu",
                           MAX_COMPARISON_EVALUATIONS);
    }
    return GASURR_OK;
}

static int compare_points(const void *first, const void *second) {
    const CurvePoint *a = first, *b = second;
    int order = strcmp(a->problem, b->problem);
    order = order ? order : compare_numbers(&a->repeat, &b->repeat);
    return order ? order : compare_numbers(&a->evaluations, &b->evaluations);
}

// Takes the rows with the entry's label, or all if the file has one strategy.
static gasurr_status read_points(Importer *importer, Arena *scratch) {
    const Grid *grid = &importer->grid;
    size_t first_row = importer->header_row + 1;
    const char *other = nullptr;
    bool has_label = false;
    for (size_t row = first_row; row < grid->row_count; row++) {
        const char *strategy = get_cell(importer, row, COLUMN_STRATEGY);
        has_label |= strcmp(strategy, importer->label) == 0;
        other = strcmp(strategy, get_cell(importer, first_row, COLUMN_STRATEGY)) ? strategy : other;
    }
    if (other && !has_label) {
        return error_invalid(importer->error,
                             "%s has several strategies, such as \"%s\", and none is \"%s\"; "
                             "expected the entry's label to name one",
                             grid->source, other, importer->label);
    }
    importer->points = NEW(scratch, CurvePoint, grid->row_count);
    TRY(arena_check(scratch, importer->error));
    for (size_t row = first_row; row < grid->row_count; row++) {
        if (!has_label || strcmp(get_cell(importer, row, COLUMN_STRATEGY), importer->label) == 0) {
            TRY(read_point(importer, row, &importer->points[importer->point_count++]));
        }
    }
    qsort(importer->points, importer->point_count, sizeof *importer->points, compare_points);
    return GASURR_OK;
}

static const CurvePoint *find_run_end(const CurvePoint *run, const CurvePoint *end) {
    const CurvePoint *next = run;
    while (next < end && next->repeat == run->repeat) {
        next++;
    }
    return next;
}

static gasurr_status fill_curve(Importer *importer, const Config *problem, const CurvePoint *run,
                                const CurvePoint *end, size_t budget, double *values) {
    double sign = outputs_get_metric_sign(&problem->outputs), best = NAN;
    size_t n = 0;
    for (const CurvePoint *point = run; point < end; point++) {
        if (point > run && point->evaluations == point[-1].evaluations) {
            return report_cell(importer, point->row, COLUMN_EVALUATIONS,
                               "repeat %.15g has two rows for %.0f evaluations; expected each run "
                               "to have its own repeat",
                               point->repeat, point->evaluations);
        }
        // Only the true value of a recommendation under noise can get worse.
        if (problem->objective.noise == 0 && !isnan(best) && !(sign * point->best >= sign * best)) {
            return report_cell(importer, point->row, COLUMN_BEST,
                               "best is worse than the %s before it; expected the %s value so far",
                               number_format(best).text, sign > 0 ? "highest" : "lowest");
        }
        for (; n < budget && (double)(n + 1) <= point->evaluations; n++) {
            values[n] = (double)(n + 1) < point->evaluations ? best : point->best;
        }
        best = point->best;
    }
    return GASURR_OK;
}

// An entry's own budget truncates longer runs.
static bool covers_budget(const StrategyConfig *entry, size_t budget, const CurvePoint *last) {
    return entry->has_budget ? last->evaluations >= (double)budget
                             : last->evaluations == (double)budget;
}

// Sets the number of runs that cover the budget, and warns of the others.
static void count_runs(Importer *importer, const Config *problem, const CurvePoint *first,
                       const CurvePoint *end, Curves *curves) {
    const StrategyConfig *entry = &problem->strategies[importer->entry];
    curves->budget = entry->settings.budget;
    for (const CurvePoint *point = first; !entry->settings.budget && point < end; point++) {
        curves->budget = max_size(curves->budget, (size_t)point->evaluations);
    }
    const char *list = "";
    size_t excluded_count = 0;
    for (const CurvePoint *run = first, *next; run < end; run = next) {
        next = find_run_end(run, end);
        if (covers_budget(entry, curves->budget, next - 1)) {
            curves->repeats++;
        } else if (list && excluded_count++ < MAX_LISTED_ITEMS) {
            list = arena_format(importer->warnings->arena, "%s%srepeat %.15g ends at %.0f", list,
                                *list ? ", " : "", run->repeat, next[-1].evaluations);
        }
    }
    if (list && excluded_count) {
        warnings_add(
            importer->warnings,
            "%s: excluded %zu run%s of \"%s\" on \"%s\" for not ending at the budget of %zu "
            "evaluations: %s%s. A \"budget\" in the entry admits runs of that length or "
            "more",
            importer->grid.source, excluded_count, get_plural_suffix(excluded_count),
            importer->label, problem->name, curves->budget, list,
            excluded_count > MAX_LISTED_ITEMS ? ", ..." : "");
    }
}

static gasurr_status import_runs(Importer *importer, const Config *problem, const CurvePoint *first,
                                 const CurvePoint *end, Curves *curves) {
    const Outputs *outputs = &problem->outputs;
    for (size_t g = 0; outputs->objective_count > 1 && g < outputs->objective_count; g++) {
        if (isinf(output_get_min_fitness(outputs_get_objective(outputs, g)))) {
            return error_invalid(importer->error,
                                 "%s: imported hypervolumes need a fixed reference point; give "
                                 "\"%s\" an output constraint on its worse side",
                                 importer->grid.source, outputs_get_objective(outputs, g)->name);
        }
    }
    count_runs(importer, problem, first, end, curves);
    if (curves->budget * curves->repeats > MAX_COMPARISON_EVALUATIONS) {
        return error_invalid(importer->error, "%s has %zu evaluations; expected at most %zu",
                             importer->grid.source, curves->budget * curves->repeats,
                             MAX_COMPARISON_EVALUATIONS);
    }
    double *values = NEW(importer->warnings->arena, double, (curves->budget * curves->repeats));
    TRY(arena_check(importer->warnings->arena, importer->error));
    curves->values = values;
    for (const CurvePoint *run = first, *next; run < end; run = next) {
        next = find_run_end(run, end);
        if (covers_budget(&problem->strategies[importer->entry], curves->budget, next - 1)) {
            TRY(fill_curve(importer, problem, run, next, curves->budget, values));
            values += curves->budget;
        }
    }
    return GASURR_OK;
}

// The index of the problem that a `problem` cell names, or SIZE_MAX. A config's only problem also
// goes by the name of its built-in, or by none.
static size_t find_problem(const Config *config, const char *name) {
    size_t count = config_count_problems(config);
    for (size_t p = 0; p < count; p++) {
        const Config *problem = config_get_problem(config, p);
        if (strcmp(name, problem->name) == 0 ||
            (count == 1 && (!*name || (problem->objective.builtin &&
                                       strcmp(name, problem->objective.name) == 0)))) {
            return p;
        }
    }
    return SIZE_MAX;
}

static gasurr_status import_problems(Importer *importer, Curves *curves) {
    const Config *config = importer->config;
    const CurvePoint *end = importer->points + importer->point_count;
    for (const CurvePoint *first = importer->points, *next; first < end; first = next) {
        for (next = first; next < end && strcmp(next->problem, first->problem) == 0;) {
            next++;
        }
        size_t p = find_problem(config, first->problem);
        Curves *own = p == SIZE_MAX ? nullptr : &curves[p * config->strategy_count];
        if (own && !own->budget) {
            TRY(import_runs(importer, config_get_problem(config, p), first, next, own));
        } else if (*first->problem) {
            warnings_add(
                importer->warnings,
                "%s: excluded the runs of \"%s\" on \"%s\", which is not a problem of this "
                "comparison",
                importer->grid.source, importer->label, first->problem);
        } else {
            warnings_add(
                importer->warnings,
                "%s: excluded the runs of \"%s\" that have no name in a \"problem\" column",
                importer->grid.source, importer->label);
        }
    }
    return GASURR_OK;
}

// `first_warning` is the index of the first one about this entry's runs.
static gasurr_status check_coverage(Importer *importer, const Curves *curves,
                                    size_t first_warning) {
    const Config *config = importer->config;
    Warnings *warnings = importer->warnings;
    TRY(arena_check(warnings->arena, importer->error));
    const char *cause = warnings->count > first_warning ? warnings->messages[first_warning] : "";
    bool has_runs = false;
    for (size_t p = 0; p < config_count_problems(config); p++) {
        has_runs |= curves[p * config->strategy_count].repeats > 0;
    }
    for (size_t p = 0; p < config_count_problems(config); p++) {
        const char *name = config_get_problem(config, p)->name;
        if (curves[p * config->strategy_count].repeats) {
            continue;
        }
        if (!has_runs || importer->entry == 0) {
            return error_invalid(importer->error, "%s has no usable run of \"%s\" on \"%s\". %s",
                                 importer->grid.source, importer->label, name, cause);
        }
        warnings_add(warnings, "%s has no usable run on \"%s\", so \"%s\" is not ranked",
                     importer->grid.source, name, importer->label);
    }
    return arena_check(warnings->arena, importer->error);
}

gasurr_status curves_import(const Config *config, size_t entry, Curves *curves, Warnings *warnings,
                            gasurr_error *error) {
    SCRATCH(scratch);
    Importer importer = {config, entry, config->strategies[entry].label, .warnings = warnings,
                         .error = error};
    ExpectedColumns expected = {.count = COUNT_OF(COLUMNS), .columns = COLUMNS};
    Warnings sheet_warnings = {.arena = &scratch};
    TRY(sheet_read(&importer.grid, config->strategies[entry].curves, nullptr, &expected,
                   &sheet_warnings, error));
    for (size_t i = 0; i < sheet_warnings.count; i++) {
        warnings_add(warnings, "%s", sheet_warnings.messages[i]);
    }
    size_t first_warning = warnings->count;
    TRY(header_locate(&importer.grid, &expected, &importer.header_row, importer.columns, error));
    TRY(read_points(&importer, &scratch));
    TRY(import_problems(&importer, curves + entry));
    return check_coverage(&importer, curves + entry, first_warning);
}
