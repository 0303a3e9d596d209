// The JSON of a comparison.
#include "base/number_format.h"
#include "study/codec.h"
#include "study/json/summary.h"

static void put_reals(JsonWriter *writer, const char *key, size_t count, const double *values) {
    json_open(writer, key, '[');
    for (size_t i = 0; i < count; i++) {
        json_put_real(writer, nullptr, values[i]);
    }
    json_close(writer, ']');
}

// After 1, 2, 5, 10, 20, ... evaluations, and at the budget.
static void put_runtime_ecdf(JsonWriter *writer, const gasurr_standing *standing) {
    json_open(writer, "runtime_ecdf", '[');
    for (size_t k = 0, n = 1, previous = 0; previous < standing->budget; k++) {
        previous = min_size(n, standing->budget);
        json_open(writer, nullptr, '{');
        json_put_number(writer, "evaluations", previous);
        json_put_real(writer, "fraction", standing->runtime_ecdf[previous - 1]);
        json_close(writer, '}');
        n = k % 3 == 1 ? n * 5 / 2 : n * 2;
    }
    json_close(writer, ']');
}

static void put_standing(JsonWriter *writer, const gasurr_standing *standing, double cost_step) {
    json_open(writer, nullptr, '{');
    json_put_text(writer, "name", standing->name);
    json_put_text(writer, "label", standing->label);
    json_put_number(writer, "budget", standing->budget);
    json_put_real(writer, "best", standing->best);
    json_put_real(writer, "reached", standing->reached);
    json_put_number(writer, "evaluations", standing->evaluations);
    if (cost_step > 0) {
        json_put_real(writer, "cost", convert_steps(standing->evaluations, cost_step));
    }
    json_put_real(writer, "saved", standing->saved);
    put_reals(writer, "saved_interval", 2, standing->saved_interval);
    json_put_real(writer, "saved_lower_bound", standing->saved_lower_bound);
    json_put_text(writer, "control", standing->control);
    json_put_real(writer, "saved_by_surrogate", standing->saved_by_surrogate);
    put_reals(writer, "saved_by_surrogate_interval", 2, standing->saved_by_surrogate_interval);
    json_put_real(writer, "saved_by_surrogate_lower_bound",
                  standing->saved_by_surrogate_lower_bound);
    json_put_real(writer, "expected_running_time", standing->expected_running_time);
    json_put_real(writer, "rank", standing->rank);
    json_put_number(writer, "repeats", standing->repeats);
    put_runtime_ecdf(writer, standing);
    json_close(writer, '}');
}

static void put_test(JsonWriter *writer, const gasurr_pairwise_test *test) {
    json_open(writer, nullptr, '{');
    json_open(writer, "labels", '[');
    json_put_text(writer, nullptr, test->labels[0]);
    json_put_text(writer, nullptr, test->labels[1]);
    json_close(writer, ']');
    json_put_real(writer, "p_value", test->p_value);
    json_put_real(writer, "effect_size", test->effect_size);
    json_put_real(writer, "unadjusted_p_value", test->unadjusted_p_value);
    json_put_real(writer, "best_p_value", test->best_p_value);
    json_put_real(writer, "best_effect_size", test->best_effect_size);
    json_put_number(writer, "budget", test->budget);
    json_close(writer, '}');
}

static void put_problem(JsonWriter *writer, const Outputs *outputs,
                        const gasurr_comparison *result) {
    json_put_real(writer, "target", result->target);
    if (result->cost_step > 0) {
        json_put_real(writer, "cost_step", result->cost_step);
    }
    json_open(writer, "strategies", '[');
    for (size_t i = 0; i < result->count; i++) {
        put_standing(writer, &result->standings[i], result->cost_step);
    }
    json_close(writer, ']');
    json_open(writer, "pairwise_tests", '[');
    for (size_t k = 0; k < result->pairwise_test_count; k++) {
        put_test(writer, &result->pairwise_tests[k]);
    }
    json_close(writer, ']');
    put_reals(writer, "ecdf_targets", GASURR_ECDF_TARGET_COUNT, result->ecdf_targets);
    if (outputs->objective_count > 1) {
        summary_put_objective_values(writer, "reference", outputs, result->reference);
    }
}

static void put_runs(JsonWriter *writer, const gasurr_comparison *comparison) {
    json_put_number(writer, "repeats", comparison->repeats);
    json_put_number(writer, "reused", comparison->reused);
    codec_put_seed(writer, &comparison->seed);
}

static void put_problems(JsonWriter *writer, const Config *config,
                         const gasurr_comparison *comparison) {
    json_open(writer, "problems", '[');
    for (size_t p = 0; p < comparison->problem_count; p++) {
        json_open(writer, nullptr, '{');
        json_put_text(writer, "name", comparison->problems[p].name);
        put_problem(writer, &config->problems[p].outputs, &comparison->problems[p]);
        put_runs(writer, &comparison->problems[p]);
        json_close(writer, '}');
    }
    json_close(writer, ']');
    json_open(writer, "mean_ranks", '{');
    for (size_t i = 0; i < comparison->count; i++) {
        json_put_real(writer, comparison->standings[i].label, comparison->standings[i].rank);
    }
    json_close(writer, '}');
}

void summary_put_comparison(JsonWriter *writer, const Config *config,
                            const gasurr_comparison *comparison) {
    if (comparison->problems) {
        put_problems(writer, config, comparison);
    } else {
        put_problem(writer, &config->outputs, comparison);
    }
    put_runs(writer, comparison);
    json_open(writer, "warnings", '[');
    for (size_t i = 0; i < comparison->warning_count; i++) {
        json_put_text(writer, nullptr, comparison->warnings[i]);
    }
    json_close(writer, ']');
}
