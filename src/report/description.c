#include "report/description.h"

#include "base/text_stream.h"
#include "space/candidates.h"
#include "strategy/settings.h"

#include <string.h>

constexpr size_t MAX_LISTED_VALUES = 12;

static const char *replace_null(const char *text) {
    return text ? text : "";
}

static void write_values(FILE *file, const Variable *variable, size_t max_values) {
    bool is_ordinal = variable->type == GASURR_ORDINAL;
    size_t count = variable->item_count ? variable->item_count : variable->level_count;
    fprintf(file, "%s of %zu%s: ", variable->item_count ? "a permutation" : "one", count,
            is_ordinal ? " in order" : "");
    for (size_t i = 0; i < min_size(count, max_values); i++) {
        fprintf(file, "%s%s", i ? ", " : "",
                variable->labels ? variable->labels[i]
                                 : variable_format(variable, variable_get_level_value(variable, i),
                                                   &(NumberText){}));
    }
    fputs(count > max_values ? ", ..." : "", file);
}

static void write_range(FILE *file, const Variable *variable) {
    bool is_integer = variable->type == GASURR_INTEGER;
    fprintf(file, "%s from %s to %s", is_integer ? "an integer" : "a number",
            number_format(variable->min).text, number_format(variable->max).text);
    if (variable->step > (is_integer ? 1 : 0)) {
        fprintf(file, " in steps of %s", number_format(variable->step).text);
    }
    fputs(variable->log ? ", on a log scale" : "", file);
}

const char *description_format_variable(const Space *space, size_t index, size_t max_values,
                                        Arena *arena) {
    const Variable *variable = &space->variables[index];
    const char *when = conditions_format(space->when[index], space->variables, arena);
    TextStream text;
    if (!when || !text_stream_open(&text, arena)) {
        return "";
    }
    if (variable->level_count == 1) {
        fprintf(text.file, "always %s", variable_format(variable, variable->min, &(NumberText){}));
    } else if (variable->labels || variable->values) {
        write_values(text.file, variable, max_values);
    } else {
        write_range(text.file, variable);
    }
    if (variable->descriptor_features) {
        fprintf(text.file, "; descriptor columns for the models: %zu",
                variable->descriptor_feature_count);
    }
    if (variable->role) {
        fprintf(text.file, "; a %s, with the target value %s",
                variable->role == GASURR_ROLE_TASK ? "task" : "fidelity",
                variable_format(variable, space->domains[index].min, &(NumberText){}));
    }
    fprintf(text.file, "%s%s%s", *when ? "; only when " : "", when,
            variable->per_batch ? "; one value for a whole batch" : "");
    return text_escape(replace_null(text_stream_close(&text)), arena);
}

const char *description_format_mixture(const Space *space, const Mixture *mixture, Arena *arena) {
    TextStream text;
    if (!text_stream_open(&text, arena)) {
        return "";
    }
    for (size_t i = 0; i < mixture->component_count; i++) {
        fprintf(text.file, "%s%s", i ? " + " : "", space->names[mixture->components[i]]);
    }
    fprintf(text.file, " = %s", number_format(mixture->total).text);
    if (mixture->min_used > 1) {
        fprintf(text.file, ", with %zu to %zu of them used", mixture->min_used, mixture->max_used);
    } else if (mixture->max_used < mixture->component_count) {
        fprintf(text.file, ", with at most %zu of them used", mixture->max_used);
    }
    if (mixture->min_if_used > 0) {
        fprintf(text.file, ", each 0 or at least %s", number_format(mixture->min_if_used).text);
    }
    return replace_null(text_stream_close(&text));
}

const char *description_get_constraint(const Space *space, size_t index) {
    const InputConstraint *constraint = &space->constraints[index];
    return index == 0 || constraint->source_index != constraint[-1].source_index ||
                   !constraint->text || !constraint[-1].text ||
                   strcmp(constraint->text, constraint[-1].text) != 0
               ? constraint->text
               : nullptr;
}

const char *description_format_score_name(const gasurr_output *output, Arena *arena) {
    return output->goal == GASURR_MATCH
               ? replace_null(arena_format(arena, "distance of %s from %s", output->name,
                                           number_format(output->match).text))
               : output->name;
}

const char *description_format_output(const gasurr_output *output, Arena *arena) {
    static const char *const DIRECTIONS[] = {[GASURR_RECORD] = "",
                                             [GASURR_MINIMIZE] = ", to minimise",
                                             [GASURR_MAXIMIZE] = ", to maximise",
                                             [GASURR_MATCH] = ", to match "};
    const char *text = arena_format(
        arena, "%s%s%s%s%s%s", DIRECTIONS[output->goal],
        output->goal == GASURR_MATCH ? number_format(output->match).text : "",
        output->has_min ? ", at least " : "",
        output->has_min ? number_format(output->min).text : "", output->has_max ? ", at most " : "",
        output->has_max ? number_format(output->max).text : "");
    if (text && output->has_range) {
        text = arena_format(arena, "%s, with the range [%.15g, %.15g]",
                            *text || output->formula ? text
                            : output->required       ? ", measured"
                                                     : ", recorded",
                            output->range[0], output->range[1]);
    }
    if (text && output->formula) {
        text = arena_format(arena, ", = %s%s", text_escape(output->formula, arena), text);
    } else if (text && output->curve) {
        text = arena_format(arena, ", the %ssum of squared residuals of %zu values%s",
                            output->weights ? "weighted " : "", output->curve_length, text);
    }
    return !text ? "" : *text ? text + strlen(", ") : output->required ? "measured" : "recorded";
}

static void write_space(FILE *file, const Space *space, Arena *arena) {
    fputs("Variables\n", file);
    for (size_t v = 0; v < space->variable_count; v++) {
        fprintf(file, "  %s: %s\n", space->names[v],
                description_format_variable(space, v, MAX_LISTED_VALUES, arena));
    }
    fputs(space->mixture_count + space->constraint_count ? "Constraints\n" : "", file);
    for (size_t m = 0; m < space->mixture_count; m++) {
        fprintf(file, "  %s\n", description_format_mixture(space, &space->mixtures[m], arena));
    }
    for (size_t i = 0; i < space->constraint_count; i++) {
        if (description_get_constraint(space, i)) {
            fprintf(file, "  %s\n", description_get_constraint(space, i));
        }
    }
    if (space_has_candidates(space)) {
        const CandidateList *list = space->candidates;
        fprintf(file, "Candidates\n  %zu rows, after skipping %zu invalid and %zu repeated\n",
                list->row_count, list->invalid_count, list->duplicate_count);
    }
    if (space->start_count) {
        fprintf(file, "Start\n  points to try first: %zu\n", space->start_count);
    }
}

static void write_size(FILE *file, const Space *space, SpaceSize size) {
    size_t continuous_count = 0;
    for (size_t v = 0; v < space->variable_count; v++) {
        continuous_count += space->variables[v].level_count == 0;
    }
    fputs("Size\n  Possible points: ", file);
    if (size.is_exact && size.point_count < 1e12) {
        fprintf(file, "%.0f\n", size.point_count);
    } else if (isfinite(size.point_count)) {
        fprintf(file, "%s %.2g\n", space->chains.is_fraction_known ? "about" : "at least",
                size.point_count);
    } else {
        fputs(continuous_count ? "infinite, since some variables are continuous\n"
                               : "more than 1e308\n",
              file);
    }
    double fraction = space_has_candidates(space) ? 0 : space->chains.feasible_fraction;
    if (space->constraint_count && fraction >= 0.01) {
        fprintf(file, "  About %.0f%% of the space satisfies the constraints\n", 100 * fraction);
    } else if (space->constraint_count && fraction > 0) {
        fprintf(file, "  About one point in %.0e satisfies the constraints\n", 1 / fraction);
    }
}

static void write_list(FILE *file, const char *title, StringList list) {
    for (size_t i = 0; i < list.count; i++) {
        const char *item = list.items[i];
        const char *quote = !*item || strpbrk(item, " \t\n") ? "'" : "";
        fprintf(file, "%s %s%s%s%s", i ? "" : title, quote, item, quote,
                i + 1 < list.count ? "" : "\n");
    }
}

static void write_objective(FILE *file, const Objective *objective) {
    fputs("Objective\n", file);
    if (objective->kind == OBJECTIVE_NONE) {
        fputs("  none; results come from gasurr tell or the library\n", file);
    } else if (objective->name) {
        fprintf(file, "  %s: %s\n", config_get_objective_key(objective->kind), objective->name);
    }
    write_list(file, objective->kind == OBJECTIVE_WORKER ? "  worker:" : "  command:",
               objective->arguments);
    write_list(file, "  files:", objective->files);
    write_list(file, "  templates:", objective->templates);
    if (objective->noise > 0) {
        fprintf(file, "  with added noise of standard deviation %s\n",
                number_format(objective->noise).text);
    }
    if (objective->slurm) {
        fputs("  runs as a Slurm job\n", file);
    }
    if (objective->timeout > 0) {
        fprintf(file, "  times out after %s s\n", number_format(objective->timeout).text);
    }
    if (objective->retries) {
        fprintf(file, "  is attempted up to %zu times\n", objective->retries + 1);
    }
}

static void write_termination_criteria(FILE *file, const Config *config) {
    if (config->settings.budget) {
        fprintf(file, "  stops after %zu evaluations\n", config->settings.budget);
    } else if (config->settings.cost_budget == 0) {
        fputs("  has no budget\n", file);
    }
    if (config->settings.cost_budget > 0) {
        fprintf(file, "  stops at a total cost of %s\n",
                number_format(config->settings.cost_budget).text);
    }
    if (config->space.fidelity.count && !config->problem.cost) {
        fputs("  proposes only the target fidelity, since there is no cost\n", file);
    }
    if (config->has_target) {
        const char *score_name =
            config->outputs.objective_count > 1 ? "a hypervolume of " : "a distance of ";
        fprintf(file, "  stops on reaching %s%s\n",
                outputs_are_single_objective(&config->outputs) ? "" : score_name,
                number_format(config->target).text);
    }
    if (config->max_time > 0) {
        fprintf(file, "  stops after %s s\n", number_format(config->max_time).text);
    }
    if (config->patience) {
        fprintf(file, "  stops after %zu evaluations without improvement\n", config->patience);
    }
}

static void write_ineffective_options(FILE *file, const gasurr_strategy *spec, Arena *arena) {
    Strategy strategy = {};
    bool is_valid = strategy_resolve(&strategy, spec, arena, nullptr, nullptr) == GASURR_OK;
    for (size_t i = 0; is_valid && i < strategy.ineffective.count; i++) {
        gasurr_option option = strategy.ineffective.items[i];
        fprintf(file, "    %s: %s has no effect on this search; it applies to %s\n", option.name,
                options_get_text(strategy.options, option.name), option.value);
    }
}

static void write_run(FILE *file, const Config *config, const char *strategy, Arena *arena) {
    fprintf(file, "Run\n  strategy: %s\n", strategy);
    write_ineffective_options(file, &config->settings.strategy, arena);
    if (config->batch > 1 || config->jobs > 1) {
        fprintf(file, "  proposes %zu and evaluates %zu at a time\n", config->batch, config->jobs);
    }
    write_termination_criteria(file, config);
}

static void write_comparison(FILE *file, const Config *config, Arena *arena) {
    if (config->strategy_count) {
        fprintf(file, "Comparison, %zu repeats\n", config->repeats);
    }
    for (size_t i = 0; i < config->strategy_count; i++) {
        const StrategyConfig *entry = &config->strategies[i];
        fprintf(file, "  %s: ", entry->label);
        if (entry->curves) {
            fprintf(file, "imported from %s", entry->curves);
        } else if (entry->settings.budget) {
            fprintf(file, "%zu evaluations", entry->settings.budget);
        } else {
            fputs("each problem's budget", file);
        }
        if (entry->control != SIZE_MAX) {
            fprintf(file, ", matched with %s", config->strategies[entry->control].label);
        }
        fputs(i ? "\n" : ", the baseline\n", file);
        write_ineffective_options(file, &entry->settings.strategy, arena);
    }
    for (size_t p = 0; config->problems && p < config->problem_count; p++) {
        fprintf(file, "%s  %s\n", p ? "" : "Problems\n", config->problems[p].name);
    }
}

const char *description_format_config(const Config *config, SpaceSize size, Arena *arena) {
    const char *strategy =
        strategy_format(&config->settings.strategy, OPTIONS_GIVEN_EFFECTIVE, arena);
    TextStream text;
    if (!strategy || !text_stream_open(&text, arena)) {
        return "";
    }
    if (config->problems && config->objective.kind == OBJECTIVE_NONE) {
        write_comparison(text.file, config, arena);
        return replace_null(text_stream_close(&text));
    }
    write_space(text.file, &config->space, arena);
    write_size(text.file, &config->space, size);
    fputs("Outputs\n", text.file);
    for (size_t i = 0; i < config->outputs.count; i++) {
        const gasurr_output *output = &config->outputs.items[i];
        fprintf(text.file, "  %s: %s\n", output->name, description_format_output(output, arena));
    }
    if (config->problem.cost) {
        fprintf(text.file, "Cost\n  %s\n", text_escape(config->problem.cost, arena));
    }
    write_objective(text.file, &config->objective);
    write_run(text.file, config, strategy, arena);
    write_comparison(text.file, config, arena);
    return replace_null(text_stream_close(&text));
}
