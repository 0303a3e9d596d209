#include "history/outputs.h"

#include "base/names.h"
#include "base/number.h"
#include "history/curve.h"
#include "history/range.h"
#include "space/aliases.h"

#include <math.h>
#include <stdio.h>

// A model gives an interval of width 0 no probability, so the search could not aim for it.
static gasurr_status report_missing_tolerance(const gasurr_output *output, gasurr_error *error) {
    double value = output->min, tolerance = value != 0 ? fabs(value) / 100 : 0.01;
    char count_advice[128] = "";
    if (value == round(value)) {
        snprintf(count_advice, sizeof count_advice, " (for a count, min: %.15g, max: %.15g)",
                 value - 0.5, value + 0.5);
    }
    return error_invalid(error,
                         "output \"%s\": min and max are both %s; expected a tolerance, since a "
                         "measured value is seldom exact. Write a range such as min: %.6g, max: "
                         "%.6g%s, or to get as near as possible, goal: {match: %s}",
                         output->name, number_format(value).text, value - tolerance,
                         value + tolerance, count_advice, number_format(value).text);
}

static gasurr_status check_constraint_bounds(const gasurr_output *output, gasurr_error *error) {
    if ((output->has_min && !isfinite(output->min)) ||
        (output->has_max && !isfinite(output->max))) {
        return error_invalid(error, "output \"%s\": expected a finite min and max", output->name);
    }
    if (output->has_min && output->has_max && output->min > output->max) {
        return error_invalid(error, "output \"%s\": min is %s and max is %s; expected min first",
                             output->name, number_format(output->min).text,
                             number_format(output->max).text);
    }
    bool is_equality = output->has_min && output->has_max && output->min == output->max;
    return is_equality ? report_missing_tolerance(output, error) : GASURR_OK;
}

static gasurr_status find_objectives(Outputs *outputs, size_t *invalid_index, gasurr_error *error) {
    for (size_t i = 0; i < outputs->count; i++) {
        const gasurr_output *output = &outputs->items[i];
        *invalid_index = i;
        TRY(check_constraint_bounds(output, error));
        TRY(range_check_definition(output, error));
        TRY(curve_check_definition(output, error));
        if (output->goal == GASURR_RECORD) {
            continue;
        }
        if (output->goal == GASURR_MATCH && !isfinite(output->match)) {
            return error_invalid(error, "output \"%s\": expected a finite value to match",
                                 output->name);
        }
        if (outputs->objective_count == GASURR_MOST_GOALS) {
            return error_invalid(
                error,
                "\"%s\" is a fifth objective; expected at most four. Give the others "
                "a min or max instead",
                output->name);
        }
        outputs->objective_indices[outputs->objective_count++] = i;
    }
    *invalid_index = SIZE_MAX;
    outputs->primary_count = outputs->objective_count;
    for (size_t i = 0; outputs->objective_count == 0 && i < outputs->count; i++) {
        if (output_has_constraint(&outputs->items[i]) &&
            outputs->primary_count < GASURR_MOST_GOALS) {
            outputs->objective_indices[outputs->primary_count++] = i;
        }
    }
    if (outputs->primary_count == 0) {
        return error_invalid(error, "no output has a goal or a limit; expected maximize, minimize "
                                    "or match, or a min or max, on one");
    }
    outputs->first_objective = outputs->noise_index = outputs->objective_indices[0];
    outputs->sign = output_get_sign(outputs_get_objective(outputs, 0));
    return GASURR_OK;
}

static gasurr_status init_aliases(gasurr_output *output, Arena *arena, gasurr_error *error) {
    AliasList aliases = {output->alias_count, output->aliases};
    gasurr_status status = aliases_init(&aliases, (LabelList){}, arena, error);
    output->aliases = aliases.items;
    if (status == GASURR_OK && aliases_find(aliases, "", 0, false)) {
        status = error_invalid(error, "a blank result cannot have an alias");
    }
    return status == GASURR_INVALID && error
               ? error_invalid(error, "output \"%s\": %s", output->name, error->message)
               : status;
}

gasurr_status outputs_init(Outputs *outputs, const gasurr_problem *problem, Arena *arena,
                           size_t *invalid_index, gasurr_error *error) {
    size_t ignored;
    invalid_index = invalid_index ? invalid_index : &ignored;
    *invalid_index = SIZE_MAX;
    size_t count = problem->outputs ? problem->output_count : 0;
    gasurr_output *items = COPY(arena, problem->outputs, count);
    size_t value_count = count;
    const char **names = NEW(arena, const char *, count);
    TRY(arena_check(arena, error));
    for (size_t i = 0; i < count; i++) {
        names[i] = items[i].name = arena_strdup(arena, items[i].name);
        items[i].formula = arena_strdup(arena, items[i].formula);
        curve_copy_data(&items[i], arena);
        value_count += items[i].curve_length;
    }
    TRY(arena_check(arena, error));
    TRY(names_check("output name", names, count, invalid_index, error));
    for (*invalid_index = 0; *invalid_index < count; ++*invalid_index) {
        TRY(init_aliases(&items[*invalid_index], arena, error));
    }
    *invalid_index = SIZE_MAX;
    *outputs = (Outputs){.count = count, .items = items, .value_count = value_count};
    return find_objectives(outputs, invalid_index, error);
}

bool outputs_are_single_objective(const Outputs *outputs) {
    return outputs->objective_count == 1 && outputs_get_objective(outputs, 0)->goal != GASURR_MATCH;
}

double output_compute_score(const gasurr_output *output, double value) {
    return output->goal == GASURR_MATCH ? fabs(value - output->match) : value;
}

double output_get_sign(const gasurr_output *output) {
    return output->goal == GASURR_MAXIMIZE ? 1 : -1;
}

double outputs_get_metric_sign(const Outputs *outputs) {
    return outputs->objective_count > 1 ? 1 : outputs->sign;
}

static double compute_fitness(const gasurr_output *output, double value) {
    return output_get_sign(output) * output_compute_score(output, value);
}

ObjectiveVector outputs_compute_objectives(const Outputs *outputs, const double *values) {
    ObjectiveVector objectives = {};
    for (size_t g = 0; g < outputs->objective_count; g++) {
        objectives.values[g] = compute_fitness(outputs_get_objective(outputs, g),
                                               values[outputs->objective_indices[g]]);
    }
    return objectives;
}

double output_get_min_fitness(const gasurr_output *output) {
    return fmin(compute_fitness(output, output->has_min ? output->min : -INFINITY),
                compute_fitness(output, output->has_max ? output->max : INFINITY));
}

bool output_has_constraint(const gasurr_output *output) {
    return output->has_min || output->has_max;
}

bool output_has_goal_or_limit(const gasurr_output *output) {
    return output->goal != GASURR_RECORD || output_has_constraint(output);
}

bool output_is_required(const gasurr_output *output) {
    return !output->formula && (output_has_goal_or_limit(output) || output->required);
}

double output_compute_violation(const gasurr_output *output, double value) {
    if (output->has_min && value < output->min) {
        return output->min - value;
    }
    return output->has_max && value > output->max ? value - output->max : 0;
}

bool outputs_are_feasible(const Outputs *outputs, const double *values) {
    for (size_t i = 0; i < outputs->count; i++) {
        if (output_compute_violation(&outputs->items[i], values[i]) > 0) {
            return false;
        }
    }
    return outputs_find_undefined(outputs, values) == SIZE_MAX;
}

size_t outputs_find_undefined(const Outputs *outputs, const double *values) {
    for (size_t i = 0; outputs->formulas && i < outputs->count; i++) {
        if (outputs->items[i].formula && isnan(values[i]) &&
            formula_has_operands(&outputs->formulas[i].formula, values)) {
            return i;
        }
    }
    return SIZE_MAX;
}

size_t outputs_count_required_values(const Outputs *outputs, const double *values) {
    size_t count = 0;
    for (size_t i = 0; i < outputs->count; i++) {
        count += output_is_required(&outputs->items[i]) && isfinite(values[i]);
    }
    return count;
}

size_t outputs_find_missing(const Outputs *outputs, const double *values) {
    for (size_t i = 0; i < outputs->count; i++) {
        if (output_is_required(&outputs->items[i]) && !isfinite(values[i])) {
            return i;
        }
    }
    return SIZE_MAX;
}

bool outputs_have_primary_value(const Outputs *outputs, const double *values) {
    bool counts_any = outputs->objective_count == 0;
    for (size_t g = 0; g < outputs->objective_count; g++) {
        bool is_formula = outputs_get_objective(outputs, g)->formula;
        if (!is_formula && isfinite(values[outputs->objective_indices[g]])) {
            return true;
        }
        counts_any |= is_formula;
    }
    return counts_any && outputs_count_required_values(outputs, values) > 0;
}
