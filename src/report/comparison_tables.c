#include "report/comparison_tables.h"

#include <math.h>

static void begin_row(ResultTable *table, const gasurr_comparison *comparison,
                      const gasurr_comparison *result, const char *label) {
    result_table_begin_row(table);
    if (comparison->problems) {
        result_table_add_text(table, "problem", "Problem", result->name);
    }
    result_table_add_text(table, "strategy", "Strategy", label);
}

static void add_rounded(ResultTable *table, const char *key, const char *heading, double value,
                        int digits) {
    result_table_add_number(table, key, heading, value, format_rounded(value, digits));
}

// `keys` name the saving, the ends of its interval and its lower bound.
static void add_saving(ResultTable *table, const char *const keys[4], const char *heading,
                       double saved, const double interval[2], double lower_bound,
                       bool is_baseline) {
    result_table_add_number(table, keys[0], heading, saved,
                            is_baseline ? (NumberText){"baseline"}
                                        : format_saving(saved, lower_bound));
    result_table_add_number(table, keys[1], "95% interval", interval[0],
                            is_baseline ? (NumberText){}
                                        : format_saving_interval(saved, lower_bound, interval));
    add_rounded(table, keys[2], nullptr, interval[1], 1);
    add_rounded(table, keys[3], nullptr, lower_bound, 1);
}

void comparison_tables_build_summary(ResultTable *table, const gasurr_comparison *comparison) {
    static const char *const keys[] = {"saved", "saved_low", "saved_high", "saved_lower_bound"};
    bool has_cost = comparison_get_problem(comparison, 0)->cost_step > 0;
    for (size_t p = 0; p < comparison_count_problems(comparison); p++) {
        const gasurr_comparison *result = comparison_get_problem(comparison, p);
        for (size_t i = 0; i < result->count; i++) {
            const gasurr_standing *standing = &result->standings[i];
            begin_row(table, comparison, result, standing->label);
            add_saving(table, keys, "Saved", standing->saved, standing->saved_interval,
                       standing->saved_lower_bound, i == 0);
            double step = result->cost_step;
            add_rounded(table, has_cost ? "cost" : "evaluations", has_cost ? "Cost" : "Evaluations",
                        convert_steps(standing->evaluations, step), 15);
            add_rounded(table, "expected_running_time", "ERT",
                        convert_steps(standing->expected_running_time, step), 3);
            result_table_add_number(table, "reached", "Reached", standing->reached,
                                    format_percent(standing->reached));
            add_rounded(table, "best", "Median best", standing->best, 6);
            add_rounded(table, "budget", "Budget", convert_steps((double)standing->budget, step),
                        15);
            add_rounded(table, "repeats", nullptr, (double)standing->repeats, 15);
            add_rounded(table, "rank", nullptr, standing->rank, 3);
            add_rounded(table, "target", nullptr, result->target, 6);
        }
    }
}

void comparison_tables_build_controls(ResultTable *table, const gasurr_comparison *comparison) {
    static const char *const keys[] = {"saved_by_surrogate", "saved_by_surrogate_low",
                                       "saved_by_surrogate_high", "saved_by_surrogate_lower_bound"};
    for (size_t p = 0; p < comparison_count_problems(comparison); p++) {
        const gasurr_comparison *result = comparison_get_problem(comparison, p);
        for (size_t i = 0; i < result->count; i++) {
            const gasurr_standing *standing = &result->standings[i];
            if (standing->control) {
                begin_row(table, comparison, result, standing->label);
                result_table_add_text(table, "control", "Matched control", standing->control);
                add_saving(table, keys, "Saved by surrogate", standing->saved_by_surrogate,
                           standing->saved_by_surrogate_interval,
                           standing->saved_by_surrogate_lower_bound, false);
            }
        }
    }
}

void comparison_tables_build_tests(ResultTable *table, const gasurr_comparison *comparison) {
    for (size_t p = 0; p < comparison_count_problems(comparison); p++) {
        const gasurr_comparison *result = comparison_get_problem(comparison, p);
        for (size_t k = 0; k < result->pairwise_test_count; k++) {
            const gasurr_pairwise_test *test = &result->pairwise_tests[k];
            begin_row(table, comparison, result, test->labels[0]);
            result_table_add_text(table, "other_strategy", "Against", test->labels[1]);
            add_rounded(table, "budget", nullptr, (double)test->budget, 15);
            add_rounded(table, "unadjusted_p_value", nullptr, test->unadjusted_p_value, 2);
            add_rounded(table, "p_value", "p, evaluations", test->p_value, 2);
            add_rounded(table, "effect_size", "A, evaluations", test->effect_size, 2);
            add_rounded(table, "best_p_value", "p, best value", test->best_p_value, 2);
            add_rounded(table, "best_effect_size", "A, best value", test->best_effect_size, 2);
        }
    }
}

void comparison_tables_build_ranks(ResultTable *table, const gasurr_comparison *comparison) {
    for (size_t i = 0; i < comparison->count; i++) {
        const gasurr_standing *standing = &comparison->standings[i];
        double solved = standing->runtime_ecdf ? standing->runtime_ecdf[standing->budget - 1] : NAN;
        result_table_begin_row(table);
        result_table_add_text(table, "strategy", "Strategy", standing->label);
        add_rounded(table, "mean_rank", "Mean rank", standing->rank, 3);
        result_table_add_number(table, "targets_reached", "Targets reached", solved,
                                format_percent(solved));
    }
}
