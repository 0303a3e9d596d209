// Measures the detection of typing errors, and the false alarms on clean sheets.
//
//     ninja -C build benchmarks/outliers && build/benchmarks/outliers [SHEETS [SEED [TABLE...]]]
//
// SHEETS is the number of each kind. A TABLE is a CSV file whose last column is the response.
#include "base/number.h"
#include "base/random.h"
#include "sheet/reader.h"

#include <gasurr/optimizer.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

constexpr size_t MAX_VARIABLES = 16;
constexpr size_t MAX_ROWS = 300;
constexpr size_t MAX_LABELS = 64;
constexpr size_t BATCH_SIZE = 6;
static const size_t ROW_COUNTS[] = {12, 20, 30, 30, 30, 48, 100, 300};

typedef struct {
    gasurr_variable variables[MAX_VARIABLES];
    size_t variable_count, row_count;
    double x[MAX_ROWS][MAX_VARIABLES], y[MAX_ROWS];
    double center[MAX_VARIABLES], weights[MAX_VARIABLES]; // of the response surface
    gasurr_goal goal;
    const Grid *table;
    Random random;
} Sheet;

static void exit_on_error(gasurr_status status) {
    if (status != GASURR_OK) {
        fputs("a call to the library failed\n", stderr);
        exit(EXIT_FAILURE);
    }
}

static gasurr_optimizer *create_optimizer(const Sheet *sheet, gasurr_source source) {
    gasurr_problem problem = {.variable_count = sheet->variable_count,
                              .variables = sheet->variables,
                              .output_count = 1,
                              .outputs = &(gasurr_output){.name = "y", .goal = sheet->goal}};
    gasurr_optimizer *optimizer;
    gasurr_settings settings = {.seed = sheet->random.state, .source = source};
    exit_on_error(gasurr_create(&problem, &settings, &optimizer, nullptr));
    return optimizer;
}

static double draw_uniform(Sheet *sheet, double low, double high) {
    return low + (high - low) * random_uniform(&sheet->random);
}

static double compute_bowl(const Sheet *sheet, const double *x) {
    double sum = 0;
    for (size_t i = 0; i < sheet->variable_count; i++) {
        sum += sheet->weights[i] * square(x[i] - sheet->center[i]);
    }
    return 3 * sum / (double)sheet->variable_count;
}

static double evaluate_smooth(Sheet *sheet, const double *x) {
    return 15 + 62 * exp(-2 * compute_bowl(sheet, x)) + 3 * sin(7 * x[0]);
}

static double evaluate_noisy(Sheet *sheet, const double *x) {
    return evaluate_smooth(sheet, x) + 4 * random_normal(&sheet->random);
}

static double evaluate_noise(Sheet *sheet, const double *) {
    return draw_uniform(sheet, 10, 80);
}

static double evaluate_skewed(Sheet *sheet, const double *x) {
    return fmax(0, 80 * exp(-6 * compute_bowl(sheet, x)) + random_normal(&sheet->random));
}

static double evaluate_log_normal(Sheet *sheet, const double *x) {
    return 10 * exp(2 * (x[0] - x[1]) + 0.6 * random_normal(&sheet->random));
}

static double evaluate_signed(Sheet *sheet, const double *x) {
    return evaluate_noisy(sheet, x) - 45;
}

static double evaluate_quadratic(Sheet *sheet, const double *x) {
    return 100 * compute_bowl(sheet, x);
}

// One row in ten is a hit, anywhere up to 25 times the typical background.
static double evaluate_screening(Sheet *sheet, const double *) {
    double background = fabs(4 + 2 * random_normal(&sheet->random));
    return background + (random_uniform(&sheet->random) < 0.1 ? draw_uniform(sheet, 0, 96) : 0);
}

// Student's t with 3 degrees of freedom.
static double evaluate_heavy_tailed(Sheet *sheet, const double *x) {
    double chi_squared = 0;
    for (int i = 0; i < 3; i++) {
        chi_squared += square(random_normal(&sheet->random));
    }
    return evaluate_smooth(sheet, x) + 3 * random_normal(&sheet->random) / sqrt(chi_squared / 3);
}

static double evaluate_cliff(Sheet *sheet, const double *x) {
    return x[0] + x[1] > 1.65 ? draw_uniform(sheet, 0, 10) : evaluate_noisy(sheet, x);
}

typedef double Response(Sheet *sheet, const double *x);

static void sample_randomly(Sheet *sheet, Response *response) {
    for (size_t row = 0; row < sheet->row_count; row++) {
        for (size_t i = 0; i < sheet->variable_count; i++) {
            sheet->x[row][i] = random_uniform(&sheet->random);
        }
        sheet->y[row] = response(sheet, sheet->x[row]);
    }
}

static void sample_with_peak(Sheet *sheet, Response *response) {
    sample_randomly(sheet, response);
    double max = 0;
    for (size_t row = 1; row < sheet->row_count; row++) {
        max = fmax(max, sheet->y[row]);
    }
    sheet->y[0] = max * draw_uniform(sheet, 1.2, 2);
}

static void sample_by_search(Sheet *sheet, Response *response) {
    gasurr_optimizer *optimizer = create_optimizer(sheet, GASURR_SOURCE_PROGRAM);
    sheet->row_count = min_size(sheet->row_count, 36) / BATCH_SIZE * BATCH_SIZE;
    for (size_t row = 0; row < sheet->row_count;) {
        const gasurr_trial *trials[BATCH_SIZE];
        size_t count;
        exit_on_error(gasurr_ask_batch(optimizer, BATCH_SIZE, trials, &count, nullptr));
        for (size_t i = 0; i < count; i++, row++) {
            memcpy(sheet->x[row], trials[i]->x, sheet->variable_count * sizeof(double));
            sheet->y[row] = response(sheet, trials[i]->x);
            exit_on_error(gasurr_tell(optimizer, trials[i]->id, &sheet->y[row], nullptr));
        }
    }
    gasurr_free(optimizer);
}

// Parses a cell, and extends its variable's bounds or labels to include it.
static double parse_cell(const char *text, gasurr_variable *variable, const char **labels) {
    double value;
    if (number_parse(text, &value)) {
        variable->min = fmin(variable->min, value);
        variable->max = fmax(variable->max, value);
        return value;
    }
    size_t index = 0;
    while (index < variable->count && strcmp(labels[index], text) != 0) {
        index++;
    }
    exit_on_error(index < MAX_LABELS ? GASURR_OK : GASURR_INVALID);
    labels[index] = text;
    *variable = (gasurr_variable){.name = variable->name,
                                  .type = GASURR_CATEGORICAL,
                                  .count = max_size(variable->count, index + 1),
                                  .labels = labels};
    return (double)index;
}

static void sample_table(Sheet *sheet, Response *) {
    static const char *labels[MAX_VARIABLES][MAX_LABELS];
    const Grid *table = sheet->table;
    size_t count = sheet->variable_count = min_size(table->rows[0].cell_count - 1, MAX_VARIABLES);
    for (size_t i = 0; i < count; i++) {
        sheet->variables[i] = (gasurr_variable){
            .name = grid_get_text(table, 0, i), .min = INFINITY, .max = -INFINITY};
    }
    // Selection sampling (Knuth's Algorithm S).
    for (size_t source = 1, row = 0; row < sheet->row_count; source++) {
        if (random_index(&sheet->random, table->row_count - source) < sheet->row_count - row) {
            for (size_t i = 0; i < count; i++) {
                sheet->x[row][i] =
                    parse_cell(grid_get_text(table, source, i), &sheet->variables[i], labels[i]);
            }
            const char *text = grid_get_text(table, source, table->rows[0].cell_count - 1);
            exit_on_error(number_parse(text, &sheet->y[row++]) ? GASURR_OK : GASURR_INVALID);
        }
    }
}

typedef struct {
    const char *name;
    void (*sample)(Sheet *sheet, Response *response);
    Response *response;
    const Grid *table;
} SheetKind;

static const SheetKind SYNTHETIC_KINDS[] = {
    {"smooth, exact", sample_randomly, evaluate_smooth, nullptr},
    {"smooth, noisy", sample_randomly, evaluate_noisy, nullptr},
    {"skewed", sample_randomly, evaluate_skewed, nullptr},
    {"log-normal", sample_randomly, evaluate_log_normal, nullptr},
    {"screening hits", sample_randomly, evaluate_screening, nullptr},
    {"narrow peak", sample_with_peak, evaluate_smooth, nullptr},
    {"pure noise", sample_randomly, evaluate_noise, nullptr},
    {"both signs", sample_randomly, evaluate_signed, nullptr},
    {"heavy-tailed noise", sample_randomly, evaluate_heavy_tailed, nullptr},
    {"cliff", sample_randomly, evaluate_cliff, nullptr},
    {"search, noisy", sample_by_search, evaluate_noisy, nullptr},
    {"search, towards 0", sample_by_search, evaluate_quadratic, nullptr},
};

// A synthetic sheet has one decimal, three significant digits, or full precision.
static void generate_sheet(Sheet *sheet, const SheetKind *kind, uint64_t seed) {
    static const char *const NAMES[] = {"a", "b", "c", "d", "e", "f"};
    *sheet = (Sheet){.table = kind->table, .random = random_create_stream(seed, 0)};
    sheet->goal = kind->response == evaluate_quadratic ? GASURR_MINIMIZE : GASURR_MAXIMIZE;
    sheet->row_count = ROW_COUNTS[seed % COUNT_OF(ROW_COUNTS)];
    sheet->variable_count = 2 + random_index(&sheet->random, COUNT_OF(NAMES) - 1);
    for (size_t i = 0; i < sheet->variable_count; i++) {
        sheet->variables[i] = (gasurr_variable){.name = NAMES[i], .max = 1};
        sheet->center[i] = draw_uniform(sheet, 0.1, 0.9);
        sheet->weights[i] = draw_uniform(sheet, 0.3, 2);
    }
    kind->sample(sheet, kind->response);
    for (size_t row = 0; !kind->table && seed % 3 > 0 && row < sheet->row_count; row++) {
        char text[32];
        snprintf(text, sizeof text, seed % 3 == 1 ? "%.1f" : "%.3g", sheet->y[row]);
        sheet->y[row] = strtod(text, nullptr);
    }
}

static double detection_seconds, detection_count;

// Whether any of the rows from `first` up to `end` is suspected, or with `needs_all`, each of them.
static bool is_suspected(const Sheet *sheet, size_t first, size_t end, bool needs_all) {
    gasurr_optimizer *optimizer = create_optimizer(sheet, GASURR_SOURCE_MANUAL);
    for (size_t row = 0; row < sheet->row_count; row++) {
        const gasurr_trial *trial;
        exit_on_error(gasurr_add(optimizer, sheet->x[row], &trial, nullptr));
        exit_on_error(gasurr_tell(optimizer, trial->id, &sheet->y[row], nullptr));
    }
    gasurr_outliers outliers;
    clock_t start = clock();
    exit_on_error(gasurr_find_outliers(optimizer, &outliers, nullptr));
    detection_seconds += needs_all ? 0 : (double)(clock() - start) / CLOCKS_PER_SEC;
    detection_count += !needs_all;
    size_t count = 0;
    for (size_t i = 0; i < outliers.count; i++) {
        count += outliers.items[i].trial->id >= first && outliers.items[i].trial->id < end;
    }
    gasurr_free(optimizer);
    return count >= (needs_all ? end - first : 1);
}

// A `factor` of 0 doubles the units digit. The true values have magnitudes from `min` to `max`, as
// fractions of the sheet's largest. The first error is like 433 for 43.3 among values up to 80.
static const struct {
    const char *name;
    double factor;
    size_t count;
    double min, max;
} ERRORS[] = {
    {"433", 10, 1, 0.5, 0.7}, {"x10", 10, 1, 0.25, 1},      {"x100", 100, 1, 0.25, 1},
    {"/10", 0.1, 1, 0.25, 1}, {"/1000", 0.001, 1, 0.25, 1}, {"sign", -1, 1, 0.25, 1},
    {"digit", 0, 1, 0.25, 1}, {"2 x10", 10, 2, 0.25, 1},
};

typedef struct {
    size_t sheet_count, alarm_count;
    size_t tested[COUNT_OF(ERRORS)], detected[COUNT_OF(ERRORS)];
} Tally;

// Mistypes the rows before `end`, and sets the goal under which the last of them is the best. False
// unless the values suit the error, and now lie outside the sheet's range.
static bool insert_errors(Sheet *sheet, size_t error, size_t end) {
    double min = INFINITY, max = -INFINITY, factor = ERRORS[error].factor;
    for (size_t row = 0; row < sheet->row_count; row++) {
        min = fmin(min, sheet->y[row]);
        max = fmax(max, sheet->y[row]);
    }
    for (size_t row = end - ERRORS[error].count; row < end; row++) {
        double y = sheet->y[row];
        sheet->y[row] = factor != 0 ? y * factor : 9 * trunc(y) + fmod(trunc(y), 10) + y;
        sheet->goal = sheet->y[row] > max ? GASURR_MAXIMIZE : GASURR_MINIMIZE;
        double fraction = fabs(y) / fmax(max, -min);
        if (fraction < ERRORS[error].min || fraction > ERRORS[error].max ||
            (sheet->y[row] >= min && sheet->y[row] <= max)) {
            return false;
        }
    }
    return true;
}

static void measure_sheet(const Sheet *sheet, Tally *tally) {
    static Sheet mistyped;
    tally->sheet_count++;
    tally->alarm_count += is_suspected(sheet, 0, sheet->row_count, false);
    for (size_t error = 0; error < COUNT_OF(ERRORS); error++) {
        for (size_t end = sheet->row_count; end > ERRORS[error].count; end--) {
            mistyped = *sheet;
            if (insert_errors(&mistyped, error, end)) {
                tally->tested[error]++;
                tally->detected[error] +=
                    is_suspected(&mistyped, end - ERRORS[error].count, end, true);
                break;
            }
        }
    }
}

static void print_tally(const char *name, const Tally *tally) {
    printf("%-22s %6zu %7zu", name, tally->sheet_count, tally->alarm_count);
    for (size_t i = 0; i < COUNT_OF(ERRORS); i++) {
        if (tally->tested[i] >= 10) {
            printf(" %6.0f", 100 * (double)tally->detected[i] / (double)tally->tested[i]);
        } else {
            printf(" %6s", "-");
        }
    }
    putchar('\n');
}

static void measure_kind(const SheetKind *kind, size_t sheet_count, uint64_t first_seed,
                         Tally *total) {
    static Sheet sheet;
    Tally tally = {};
    for (uint64_t seed = first_seed; seed < first_seed + sheet_count; seed++) {
        generate_sheet(&sheet, kind, seed);
        measure_sheet(&sheet, &tally);
    }
    print_tally(kind->name, &tally);
    total->sheet_count += tally.sheet_count;
    total->alarm_count += tally.alarm_count;
    for (size_t i = 0; i < COUNT_OF(ERRORS); i++) {
        total->tested[i] += tally.tested[i];
        total->detected[i] += tally.detected[i];
    }
}

int main(int argc, char **argv) {
    size_t sheet_count = argc > 1 ? strtoul(argv[1], nullptr, 10) : 96;
    uint64_t first_seed = argc > 2 ? strtoul(argv[2], nullptr, 10) : 20'000;
    printf("%-37s %s\n%-22s %6s %7s", "", "  errors detected (%)", "kind", "sheets", "alarms");
    for (size_t i = 0; i < COUNT_OF(ERRORS); i++) {
        printf(" %6s", ERRORS[i].name);
    }
    putchar('\n');
    Tally total = {};
    for (size_t i = 0; i < COUNT_OF(SYNTHETIC_KINDS); i++) {
        measure_kind(&SYNTHETIC_KINDS[i], sheet_count, first_seed, &total);
    }
    for (int i = 3; i < argc; i++) {
        SCRATCH(scratch);
        Grid table;
        exit_on_error(sheet_read(&table, argv[i], nullptr, &(ExpectedColumns){},
                                 &(Warnings){.arena = &scratch}, nullptr));
        exit_on_error(table.row_count > MAX_ROWS ? GASURR_OK : GASURR_INVALID);
        measure_kind(&(SheetKind){basename(argv[i]), sample_table, nullptr, &table}, sheet_count,
                     first_seed, &total);
    }
    print_tally("all", &total);
    printf("CPU time to check a clean sheet: %.1f ms\n",
           1000 * detection_seconds / detection_count);
}
