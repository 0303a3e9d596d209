#include "cli/result.h"

#include "cli/display.h"
#include "cli/front.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

constexpr size_t MAX_LISTED_OPEN_TRIALS = 96;

static size_t get_max_name_width(const gasurr_plan *plan) {
    size_t width = 0;
    for (size_t i = 0; i < plan->problem->variable_count; i++) {
        width = max_size(width, terminal_measure_text(plan->problem->variables[i].name));
    }
    for (size_t i = 0; i < plan->problem->output_count; i++) {
        width = max_size(width, terminal_measure_text(plan->problem->outputs[i].name));
    }
    return width;
}

static void print_row(const gasurr_plan *plan, const char *name, const char *value) {
    fputs("  ", stdout);
    display_print_padded(name, get_max_name_width(plan) + 2);
    display_print_padded(value, 0);
}

static void print_candidate_cells(const gasurr_plan *plan, const double *x) {
    gasurr_candidate_cell cells[GASURR_MAX_CANDIDATE_CELLS];
    size_t count = gasurr_study_get_candidate_cells(plan->study, x, cells);
    fputs(count ? "which is the candidate\n" : "", stdout);
    for (size_t c = 0; c < count; c++) {
        fputs("  ", stdout);
        display_print_padded(
            cells[c].name,
            max_size(get_max_name_width(plan), terminal_measure_text(cells[c].name)) + 2);
        display_print_padded(cells[c].text, 0);
        putchar('\n');
    }
}

void result_print_record(const gasurr_plan *plan, const char *title, const gasurr_record *record) {
    display_print_heading(title);
    printf(" (trial %s)\n", record->id);
    for (size_t i = 0; i < plan->problem->output_count; i++) {
        const gasurr_output *output = &plan->problem->outputs[i];
        double value = record->outputs[i];
        const char *text = record->texts && !output->curve ? record->texts[i] : nullptr;
        print_row(plan, output->name, text ? text : isnan(value) ? "-" : number_format(value).text);
        fputs(output->curve ? "  (sum of squared residuals)" : "", stdout);
        bool high = output->has_max && value > output->max;
        if (high || (output->has_min && value < output->min)) {
            printf("  (must be at %s %s)", high ? "most" : "least",
                   number_format(high ? output->max : output->min).text);
        }
        putchar('\n');
    }
    puts("at");
    for (size_t i = 0; i < plan->problem->variable_count; i++) {
        const gasurr_variable *variable = &plan->problem->variables[i];
        print_row(plan, variable->name,
                  display_format_value(variable, record->x[i], &(NumberText){}));
        putchar('\n');
    }
    print_candidate_cells(plan, record->x);
}

static void print_recommendation(const gasurr_plan *plan, const gasurr_result *result) {
    bool is_best = result->recommended == result->best;
    if (plan->goal_count > 1) {
        front_print_table(plan, result);
    } else if (result->best && !is_best) {
        result_print_record(plan, "Best observation", result->best);
    }
    if (result->alternative && (result->alternative != result->best || plan->goal_count > 1)) {
        result_print_record(plan, "Other candidate", result->alternative);
    }
    if (result->recommended) {
        result_print_record(plan,
                            plan->goal_count > 1 ? "Best compromise, and recommended"
                            : !is_best           ? "Recommended"
                            : result->modelled   ? "Best observation, and recommended"
                                                 : "Best measured, and recommended",
                            result->recommended);
    }
}

static void print_termination(const gasurr_plan *plan, const char *reason) {
    if (strcmp(reason, "patience") == 0) {
        printf("Stopped (patience): no improvement in the last %zu evaluation%s.\n", plan->patience,
               get_plural_suffix(plan->patience));
    }
    static const char *const DESCRIPTIONS[][2] = {
        {"cost_budget", "the next trial would exceed it; a larger cost_budget resumes"},
        {"target", "the target is reached"},
        {"max_time", "the time limit is reached; the same command resumes"},
        {"exhausted", "the space is exhausted: every point has been evaluated"},
        {"failures", "every evaluation has failed"},
        {"interrupted", "the same command resumes"},
        {"budget", "the budget is exhausted; a larger --budget resumes"},
    };
    for (size_t i = 0; i < COUNT_OF(DESCRIPTIONS); i++) {
        if (strcmp(reason, DESCRIPTIONS[i][0]) == 0) {
            printf("Stopped (%s): %s.\n", reason, DESCRIPTIONS[i][1]);
        }
    }
}

static void print_counts(const gasurr_plan *plan, const gasurr_result *result) {
    printf("%zu evaluation%s: %zu done, %zu failed", result->evaluations,
           get_plural_suffix(result->evaluations), result->evaluations - result->failed,
           result->failed);
    const size_t counts[] = {result->pending, result->lost, result->abandoned};
    const char *names[] = {"pending", "lost", "abandoned"};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        if (counts[i]) {
            printf("; %zu %s", counts[i], names[i]);
        }
    }
    if (result->other_task_count) {
        printf("; %zu more of other tasks", result->other_task_count);
    }
    if (result->cost > 0) {
        printf(". Total cost %.6g", result->cost);
    }
    printf(". Seed %" PRIu64 ".\n", result->seed);
    if (result->live) {
        puts("A run is in progress.");
    }
    if (result->stopped) {
        print_termination(plan, result->stopped);
    }
}

static void print_age(double seconds) {
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"day", 86'400}, {"hour", 3600}, {"minute", 60}, {"second", 1}};
    size_t i = 0;
    while (i + 1 < COUNT_OF(units) && seconds < units[i].seconds) {
        i++;
    }
    double count = floor(seconds / units[i].seconds);
    printf("%.0f %s%s", count, units[i].name, get_plural_suffix((size_t)count));
}

static void print_open_trials(const gasurr_result *result) {
    size_t count = 0;
    for (size_t i = 0; i < result->trial_count; i++) {
        const gasurr_record *record = &result->trials[i];
        if (gasurr_record_is_open(record) && count++ < MAX_LISTED_OPEN_TRIALS) {
            printf("%s  %s  %s, asked ", count == 1 ? "\nOpen trials\n" : "", record->id,
                   gasurr_record_state_name(record->state));
            print_age(gasurr_record_age(record));
            puts(" ago");
        }
    }
    if (count > MAX_LISTED_OPEN_TRIALS) {
        printf("  and %zu more\n", count - MAX_LISTED_OPEN_TRIALS);
    }
}

void result_print_exclusions(FILE *stream, const gasurr_plan *plan, size_t unused_count,
                             const gasurr_exclusions *exclusions) {
    if (unused_count) {
        fprintf(
            stream,
            "Stored, but excluded from the search as unused: %zu. Such a trial does not fit\n"
            "this config's labels, variables or outputs, or has a value that the models cannot\n"
            "encode: 0 or less on a log scale, or far outside its bounds and the other trials.\n",
            unused_count);
    }
    if (exclusions->count) {
        fprintf(stream, "Better results that are excluded from the best: %zu\n", exclusions->count);
    }
    for (size_t i = 0; i < exclusions->listed_count; i++) {
        const gasurr_exclusion *exclusion = &exclusions->listed[i];
        fprintf(stream, "  trial %s", exclusion->trial);
        for (size_t g = 0; g < plan->goal_count; g++) {
            fprintf(stream, ", %s %s", plan->problem->outputs[plan->goals[g]].name,
                    number_format(exclusion->values[g]).text);
        }
        fputs(": ", stream);
        text_write_escaped(stream, exclusion->reason);
        putc('\n', stream);
    }
    if (exclusions->count > exclusions->listed_count) {
        fprintf(stream, "  and %zu more\n", exclusions->count - exclusions->listed_count);
    }
}

void result_print_outliers(FILE *stream, const gasurr_plan *plan,
                           const gasurr_suspected_outliers *outliers) {
    if (outliers->count) {
        fprintf(stream, "Suspected outliers: %zu\n", outliers->count);
    }
    for (size_t i = 0; i < outliers->count; i++) {
        const gasurr_suspected_outlier *outlier = &outliers->items[i];
        fprintf(stream, "  trial %s: %s is %s, possibly a typing error for %s\n", outlier->trial,
                plan->problem->outputs[outlier->output].name, number_format(outlier->value).text,
                number_format(outlier->correction).text);
    }
    if (outliers->count) {
        fputs("Such a trial is not recommended, and does not steer the search. Correct the value\n"
              "with `tell --correct`, or measure a replicate and add it with `tell --replicate`.\n",
              stream);
    }
}

void result_print_fallbacks(FILE *stream, const gasurr_record *trials, size_t count) {
    gasurr_fallbacks fallbacks = gasurr_count_fallbacks(trials, count);
    if (fallbacks.count) {
        fprintf(stream, "Random points, because a model fit failed: %zu. Latest cause: %s\n",
                fallbacks.count, fallbacks.cause);
    }
}

static void print_warnings(FILE *stream, const gasurr_plan *plan, const gasurr_result *result) {
    result_print_exclusions(stream, plan, result->unused, &result->better_excluded);
    result_print_outliers(stream, plan, &result->suspected_outliers);
    result_print_fallbacks(stream, result->trials, result->trial_count);
    if (result->flat) {
        fprintf(stream,
                "The response is flat: %s was the same at every point. Check that the objective\n"
                "reads the variables.\n",
                plan->problem->outputs[plan->goals[0]].name);
    }
    if (result->nearest_miss) {
        fputs("No feasible trial: every result violates an output constraint.\n", stream);
    }
}

void result_print_status(const Invocation *invocation, const gasurr_result *result) {
    const gasurr_plan *plan = gasurr_study_plan(invocation->study);
    if (invocation->json) {
        gasurr_write_result(invocation->study, result, stdout);
        if (!invocation->quiet && result->stopped && strcmp(result->stopped, "exhausted") == 0) {
            fputs("The space is exhausted.\n", stderr);
        }
        if (!invocation->quiet) {
            print_warnings(stderr, plan, result);
        }
        return;
    }
    if (!result->trial_count) {
        printf("There are no trials in %s yet.\n", gasurr_study_folder(invocation->study));
        return;
    }
    print_counts(plan, result);
    print_warnings(stdout, plan, result);
    print_open_trials(result);
    if (result->best || result->recommended) {
        print_recommendation(plan, result);
    } else if (result->nearest_miss) {
        result_print_record(plan, "Least infeasible trial", result->nearest_miss);
    }
    if (*result->advice) {
        printf("\n%s", result->advice);
    }
}
