// Finds groups of variables whose sum is the same in nearly every row.
#include "sheet/column.h"
#include "study/draft/draft.h"

#include <string.h>

constexpr size_t MAX_SAMPLED_ROWS = 300;
constexpr size_t MIN_MIXTURE_ROWS = 4;
constexpr size_t MIN_ROWS_FOR_AT_MOST = 20;
constexpr double ROUNDING_TOLERANCE = 0.015; // of a total of 1 or 100; any other must be exact
constexpr double MIN_MATCHING_FRACTION = 0.9;

typedef struct {
    size_t count;
    DraftColumn *items[MAX_DRAFT_VARIABLES];
    double total, error;
} Candidate;

// A blank counts as 0.
static double compute_sum(DraftColumn *const *columns, size_t count, size_t row) {
    double sum = 0;
    for (size_t c = 0; c < count; c++) {
        sum += isnan(columns[c]->values[row]) ? 0 : columns[c]->values[row];
    }
    return sum;
}

// The mean relative error of the sum, with each row's capped; INFINITY if too few rows match.
static double compute_error(const Draft *draft, DraftColumn *const *columns, size_t count,
                            double total, double tolerance) {
    size_t stride = 1 + (draft->row_count / MAX_SAMPLED_ROWS), row_count = 0, mismatch_count = 0;
    double error = 0, max_mismatches = (1 - MIN_MATCHING_FRACTION) *
                                       (((double)draft->row_count / (double)stride) + 1);
    for (size_t i = 0; i < draft->row_count && (double)mismatch_count <= max_mismatches;
         i += stride) {
        if (!draft->is_remark[i]) {
            double row_error = fabs((compute_sum(columns, count, i) / total) - 1);
            mismatch_count += row_error > tolerance;
            error += fmin(row_error, 2 * tolerance);
            row_count++;
        }
    }
    return row_count >= MIN_MIXTURE_ROWS && (double)mismatch_count <= max_mismatches
               ? error / (double)row_count
               : INFINITY;
}

// Whether the bounds admit the total, and the components vary by much more than their sum may.
static bool are_bounds_plausible(DraftColumn *const *columns, size_t count, double total,
                                 double tolerance) {
    double min_sum = 0, max_sum = 0, max_width = 0;
    for (size_t c = 0; c < count; c++) {
        double min = columns[c]->blank_count ? 0 : columns[c]->levels[0],
               max = columns[c]->levels[columns[c]->level_count - 1];
        min_sum += min;
        max_sum += max;
        max_width = fmax(max_width, max - min);
    }
    return min_sum < total && total < max_sum && max_width > 4 * tolerance * total;
}

// Tries each run of adjacent columns, among those that can be a part of `total`. With a `total` of
// 0, it is the sum in the first row.
static void search_runs(const Draft *draft, double total, Candidate *best) {
    DraftColumn *columns[MAX_DRAFT_VARIABLES];
    size_t count = 0, first_row = (const bool *)memchr(draft->is_remark, false, draft->row_count) -
                                  draft->is_remark;
    double tolerance = total > 0 ? ROUNDING_TOLERANCE : 1e-9;
    FOR_EACH_COLUMN(column, draft) {
        if (column->role == DRAFT_VARIABLE && column->is_numeric && !column->mixture &&
            column->levels[0] >= 0 &&
            (total == 0 || column->levels[column->level_count - 1] <= total * (1 + tolerance))) {
            columns[count++] = column;
        }
    }
    for (size_t first = 0; first < count; first++) {
        for (size_t length = 2; first + length <= count; length++) {
            DraftColumn **run = &columns[first];
            double run_total =
                total > 0 ? total
                          : variable_round_to_digits(compute_sum(run, length, first_row), 12);
            double error = are_bounds_plausible(run, length, run_total, tolerance)
                               ? compute_error(draft, run, length, run_total, tolerance)
                               : INFINITY;
            // Of equal fits the shortest is taken, which leaves out constants at either end.
            if (error < best->error - 1e-12 ||
                (error <= best->error + 1e-12 && length < best->count)) {
                *best = (Candidate){.count = length, .total = run_total, .error = error};
                memcpy(best->items, run, length * sizeof *run);
            }
        }
    }
}

static size_t count_max_used(const Draft *draft, const Candidate *mixture) {
    size_t max_count = 0;
    for (size_t i = 0; i < draft->row_count; i++) {
        size_t count = 0;
        for (size_t c = 0; c < mixture->count; c++) {
            count += mixture->items[c]->values[i] > 0;
        }
        max_count = max_size(max_count, count);
    }
    return max_count;
}

// Whether most rows in which `column` is blank reach the total without it.
static bool is_blank_zero(const Draft *draft, const Candidate *mixture, const DraftColumn *column) {
    size_t match_count = 0;
    for (size_t i = 0; i < draft->row_count; i++) {
        match_count +=
            !draft->is_remark[i] && cell_text_is_blank(draft_get_cell(draft, column, i)) &&
            fabs((compute_sum(mixture->items, mixture->count, i) / mixture->total) - 1) <=
                ROUNDING_TOLERANCE;
    }
    return 2 * match_count > column->blank_count;
}

// The components share one step, which divides the total, or none has a step.
static void set_component_ranges(const Draft *draft, const Candidate *mixture) {
    double steps[MAX_DRAFT_VARIABLES + 1] = {mixture->total};
    bool has_steps = true;
    for (size_t c = 0; c < mixture->count; c++) {
        DraftColumn *column = mixture->items[c];
        column->mixture = draft->mixture_count;
        column->is_blank_zero = is_blank_zero(draft, mixture, column);
        for (size_t i = 0; column->is_blank_zero && i < draft->row_count; i++) {
            column->values[i] =
                !draft->is_remark[i] && cell_text_is_blank(draft_get_cell(draft, column, i))
                    ? 0
                    : column->values[i];
        }
        draft_update_levels(draft, column);
        column->min = column->levels[0];
        column->max = column->levels[column->level_count - 1];
        steps[c + 1] = draft_find_step(column->levels, column->level_count, 0);
        has_steps &= steps[c + 1] > 0;
    }
    double step = has_steps ? draft_find_step(steps, mixture->count + 1, 0) : 0;
    for (size_t c = 0; c < mixture->count; c++) {
        mixture->items[c]->step = step;
    }
}

static void add_mixture(Draft *draft, const Candidate *candidate) {
    size_t used_count = count_max_used(draft, candidate);
    DraftMixture *mixture = &draft->mixtures[draft->mixture_count++];
    *mixture = (DraftMixture){candidate->total, used_count < candidate->count &&
                                                        draft->data_count >= MIN_ROWS_FOR_AT_MOST
                                                    ? used_count
                                                    : 0};
    set_component_ranges(draft, candidate);
    warnings_add(&draft->mixture_questions,
                 "Must the %zu components that start with %s sum to %s? They do so in the sheet.%s",
                 candidate->count, draft_quote_text(candidate->items[0]->name, draft->arena),
                 number_format(mixture->total).text,
                 mixture->at_most
                     ? " No row uses more of them than `at_most`; delete that key if one may."
                     : "");
}

void draft_find_mixtures(Draft *draft) {
    static const double totals[] = {1, 100, 0};
    for (size_t t = 0; t < COUNT_OF(totals);) {
        Candidate best = {.error = INFINITY};
        search_runs(draft, totals[t], &best);
        if (best.items[0]) {
            add_mixture(draft, &best);
        } else {
            t++;
        }
    }
}
