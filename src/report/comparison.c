// The report of a comparison: the best strategy, its confidence intervals, and the settings.
#include "report/comparison_tables.h"
#include "report/sections/convergence.h"
#include "report/sections/generations.h"
#include "report/sections/sections.h"

#include <inttypes.h>
#include <string.h>

// With fewer runs, a bootstrap interval is unreliable.
constexpr size_t MIN_BOOTSTRAP_RUNS = 5;

// A larger table of pairwise tests is only written to its file.
constexpr size_t MAX_SHOWN_TESTS = 120;

static void write_saving(Html *page, double saved, double lower_bound, const double interval[2],
                         const char *reference, size_t repeats) {
    const char *significance =
        repeats < MIN_BOOTSTRAP_RUNS ? "There are too few runs to test significance."
        : interval[0] > 0            ? "The difference is significant."
        : isnan(saved)
            ? "The difference is not significant; a larger budget would tighten the bound."
            : "The difference is not significant; more repeats would narrow the interval.";
    html_put(page, "p", "Against %s, %sit saves %s%s of the evaluations (95%% interval: %s). %s",
             reference, isnan(saved) ? "most of whose runs never reached the target, " : "",
             isnan(saved) ? "more than " : "", format_percent(fmax(saved, lower_bound)).text,
             format_saving_interval(saved, lower_bound, interval).text, significance);
}

// The strategy with the fewest evaluations to target, or nullptr if no other reached it.
static const gasurr_standing *find_fastest(const ComparisonData *data,
                                           const gasurr_standing *excluded) {
    const gasurr_standing *found = nullptr;
    for (size_t i = 0; i < data->comparison->count; i++) {
        const gasurr_standing *standing = &data->comparison->standings[i];
        if (standing != excluded && !isnan(standing->evaluations) &&
            (!found || comparison_compare_standings(standing, found, data->sign) < 0)) {
            found = standing;
        }
    }
    return found;
}

// If the fastest strategy's saving is not significant, names the one with the highest lower bound.
static void write_most_reliable(Html *page, const gasurr_comparison *comparison,
                                const gasurr_standing *best) {
    const gasurr_standing *standings = comparison->standings, *most_reliable = nullptr;
    for (size_t i = 1; i < comparison->count && comparison->repeats >= MIN_BOOTSTRAP_RUNS; i++) {
        if (standings[i].saved_interval[0] >
            (most_reliable ? most_reliable->saved_interval[0] : 0)) {
            most_reliable = &standings[i];
        }
    }
    if (most_reliable && !(best->saved_interval[0] > 0)) {
        html_put(page, "p", "The most reliable saving is that of %s: %s (95%% interval: %s).",
                 most_reliable->label,
                 format_saving(most_reliable->saved, most_reliable->saved_lower_bound).text,
                 format_saving_interval(most_reliable->saved, most_reliable->saved_lower_bound,
                                        most_reliable->saved_interval)
                     .text);
    }
}

static gasurr_status write_conclusion(Html *page, const ComparisonData *data, gasurr_error *error) {
    const gasurr_comparison *comparison = data->comparison;
    const gasurr_standing *baseline = comparison->standings, *best = find_fastest(data, nullptr);
    if (!best) {
        html_put(page, "p class=warning", "None: %s.",
                 isnan(comparison->target)
                     ? "most of the baseline's runs found no feasible result, so there is no target"
                     : "no strategy reached the target in half of its runs");
        return GASURR_OK;
    }
    html_put(page, "p class=conclusion",
             "%s: half of its runs had reached the target after %s, and %s did in "
             "the end.",
             best->label,
             html_format(page, comparison->cost_step > 0 ? "a cost of %.15g" : "%.15g evaluations",
                         convert_steps(best->evaluations, comparison->cost_step)),
             format_percent(best->reached).text);
    if (best != baseline) {
        write_saving(page, best->saved, best->saved_lower_bound, best->saved_interval,
                     html_format(page, "%s (the baseline)", baseline->label),
                     min_size(best->repeats, baseline->repeats));
    }
    if (best->control) {
        write_saving(page, best->saved_by_surrogate, best->saved_by_surrogate_lower_bound,
                     best->saved_by_surrogate_interval,
                     html_format(page, "%s (its matched control)", best->control), best->repeats);
    }
    const gasurr_standing *second = find_fastest(data, best);
    if (second && second != baseline && second->label != best->control) {
        Curves curves[] = {comparison_get_curves(best), comparison_get_curves(second)};
        gasurr_standing against;
        TRY(comparison_compute_statistics(&curves[0], &curves[1], data->sign, comparison->target,
                                          &against, error));
        write_saving(page, against.saved, against.saved_lower_bound, against.saved_interval,
                     html_format(page, "%s (the second best)", second->label),
                     min_size(best->repeats, second->repeats));
    }
    write_most_reliable(page, comparison, best);
    html_put(page, "p class=note", "The target is %s.", comparison->target_summary);
    return GASURR_OK;
}

static gasurr_status write_table(Html *page, const gasurr_comparison *comparison,
                                 void (*build)(ResultTable *, const gasurr_comparison *),
                                 const char *note, gasurr_error *error) {
    SCRATCH(scratch);
    ResultTable table = {.arena = &scratch};
    build(&table, comparison);
    TRY(arena_check(&scratch, error));
    result_table_write_html(page, &table);
    html_put(page, "p class=note", "%s", note);
    return GASURR_OK;
}

static gasurr_status write_savings(Html *page, const ComparisonData *data, const char *heading,
                                   gasurr_error *error) {
    const gasurr_comparison *comparison = data->comparison;
    html_put(page, heading, "How %s does each save?",
             comparison->cost_step > 0 ? "much cost" : "many evaluations");
    if (comparison->cost_step > 0) {
        html_put(page, "p class=note", "Evaluations are counted by their cost, in steps of %g.",
                 comparison->cost_step);
    }
    TRY(comparison->count > 1 ? section_write_savings(page, data, false, error) : GASURR_OK);
    TRY(write_table(page, comparison, comparison_tables_build_summary,
                    "Evaluations: how many it took until half of the runs had reached the target. "
                    "ERT: the expected running time, with a restart after each run that misses it. "
                    "Reached: the fraction of runs that ever reached it. Only measurements count, "
                    "never a prediction. Percentages are rounded down.",
                    error));
    bool has_control = false;
    for (size_t i = 0; i < comparison->count; i++) {
        has_control |= comparison->standings[i].control != nullptr;
    }
    if (!has_control) {
        return GASURR_OK;
    }
    html_put(page, heading, "How much is due to the surrogate?");
    TRY(section_write_savings(page, data, true, error));
    return write_table(page, comparison, comparison_tables_build_controls,
                       "A matched control is the same algorithm with surrogate: none. Where it "
                       "misses the target, the saving is a lower bound.",
                       error);
}

static gasurr_status write_problem(Html *page, const ComparisonData *data, const char *heading,
                                   gasurr_error *error) {
    size_t test_count = data->comparison->pairwise_test_count;
    TRY(write_conclusion(page, data, error));
    TRY(section_write_convergence(page, data, error));
    TRY(write_savings(page, data, heading, error));
    html_put(page, heading, "Does that hold for other targets?");
    TRY(section_write_runtime_ecdf(page, data, error));
    TRY(section_write_generations(page, &data->config->outputs, data->config->strategy_count,
                                  data->logs, heading, data->file_suffix, error));
    if (!test_count) {
        return GASURR_OK;
    }
    html_put(page, heading, "Which differences are significant?");
    if (test_count > MAX_SHOWN_TESTS) {
        html_put(page, "p", "tables/pairwise_tests.csv has the tests of all %zu pairs.",
                 test_count);
        return GASURR_OK;
    }
    return write_table(page, data->comparison, comparison_tables_build_tests,
                       "Two-sided Mann-Whitney tests of the evaluations to the target and of the "
                       "best value, both at the smaller budget, with Holm's correction. A: the "
                       "probability that a run of the first strategy beats one of the second.",
                       error);
}

static gasurr_status write_overview(Html *page, const ComparisonData *data, gasurr_error *error) {
    const gasurr_comparison *comparison = data->comparison;
    const gasurr_standing *best = comparison->standings;
    for (size_t i = 1; i < comparison->count; i++) {
        best = comparison->standings[i].rank < best->rank ? &comparison->standings[i] : best;
    }
    size_t tie_count = 0;
    for (size_t i = 0; i < comparison->count; i++) {
        tie_count += comparison->standings[i].rank == best->rank;
    }
    html_put(page, "p class=conclusion", "%s %s the best mean rank over %zu problem%s: %s.",
             best->label, tie_count > 1 ? "shares" : "has", comparison->problem_count,
             get_plural_suffix(comparison->problem_count), format_rounded(best->rank, 3).text);
    TRY(section_write_runtime_ecdf(page, data, error));
    return write_table(page, comparison, comparison_tables_build_ranks,
                       "On each problem, rank 1 has the fewest evaluations to the target; the "
                       "median best breaks ties. Targets reached: the end of the ECDF.",
                       error);
}

static void write_settings(Html *page, const Config *config, const gasurr_comparison *comparison) {
    html_put(page, "h2", "How do I repeat the comparison?");
    html_put(page, "p",
             "With gasurr %s, and a config that has the settings below:", gasurr_version());
    html_put(page, "pre", "gasurr compare %s --seed %" PRIu64,
             config->path ? basename(config->path) : "CONFIG", comparison->seed);
    html_begin_table(page, 2, (const char *[]){"Strategy", "Settings"});
    for (size_t i = 0; i < config->strategy_count; i++) {
        const StrategyConfig *entry = &config->strategies[i];
        html_begin_row(page, entry->label);
        html_put_text_cell(
            page, entry->curves ? html_format(page, "imported from %s", basename(entry->curves))
                                : section_format_strategy(page, &entry->settings, entry->batch));
    }
    html_end_table(page);
    fprintf(page->file, "<p>Each ran %zu times, with the seeds", comparison->repeats);
    for (size_t r = 0; r < comparison->repeats; r++) {
        fprintf(page->file, "%s %" PRIu64, r ? "," : "",
                comparison_derive_seed(comparison->seed, r));
    }
    fputs(".</p>\n", page->file);
    for (size_t p = 0; p < config_count_problems(config); p++) {
        if (config->problems) {
            html_put(page, "h3", "%s", config->problems[p].name);
        }
        section_write_problem(page, config_get_problem(config, p));
    }
}

gasurr_status report_write_comparison(Html *page, const Config *config,
                                      const gasurr_comparison *comparison, const StrategyLogs *logs,
                                      gasurr_error *error) {
    html_put(page, "h2", "Which strategy wins?");
    for (size_t i = 0; i < comparison->warning_count; i++) {
        html_put(page, "p class=warning", "%s.", comparison->warnings[i]);
    }
    ComparisonData data = {config, comparison, "", outputs_get_metric_sign(&config->outputs), logs};
    TRY(config->problems ? write_overview(page, &data, error)
                         : write_problem(page, &data, "h2", error));
    for (size_t p = 0; p < config->problem_count; p++) {
        const Config *problem = &config->problems[p];
        data = (ComparisonData){
            problem, &comparison->problems[p], html_format(page, "-problem%zu", p + 1),
            outputs_get_metric_sign(&problem->outputs), &logs[p * config->strategy_count]};
        html_put(page, "h2", "Which strategy wins on %s?", problem->name);
        TRY(write_problem(page, &data, "h3", error));
    }
    write_settings(page, config, comparison);
    return GASURR_OK;
}
