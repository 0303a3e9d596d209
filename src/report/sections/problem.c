// The settings that reproduce a study.
#include "report/description.h"
#include "report/sections/sections.h"
#include "strategy/settings.h"

#include <string.h>

constexpr size_t MAX_LISTED_VALUES = 30;

static void write_space(Html *page, const Space *space) {
    for (size_t i = 0; i < space->variable_count; i++) {
        html_begin_row(page, space->names[i]);
        html_put_text_cell(page,
                           description_format_variable(space, i, MAX_LISTED_VALUES, &page->arena));
    }
    for (size_t i = 0; i < space->mixture_count; i++) {
        html_begin_row(page, "mixture");
        html_put_text_cell(page,
                           description_format_mixture(space, &space->mixtures[i], &page->arena));
    }
    for (size_t i = 0; i < space->constraint_count; i++) {
        if (description_get_constraint(space, i)) {
            html_begin_row(page, "constraint");
            html_put_text_cell(page, description_get_constraint(space, i));
        }
    }
}

// Reports are shared, so this omits a command's arguments and paths, which may hold secrets.
static void write_objective(Html *page, const Objective *objective) {
    if (objective->kind == OBJECTIVE_NONE) {
        return;
    }
    html_begin_row(page, "objective");
    html_put_text_cell(
        page, html_format(page, "%s %s%s", config_get_objective_key(objective->kind),
                          basename(objective->arguments.count ? objective->arguments.items[0]
                                                              : objective->name),
                          objective->noise > 0 ? html_format(page, ", noise %s",
                                                             number_format(objective->noise).text)
                                               : ""));
}

void section_write_problem(Html *page, const Config *config) {
    html_begin_table(page, 2, (const char *[]){"The problem", ""});
    write_space(page, &config->space);
    for (size_t i = 0; i < config->outputs.count; i++) {
        html_begin_row(page, html_format(page, "%s (output)", config->outputs.items[i].name));
        html_put_text_cell(page,
                           description_format_output(&config->outputs.items[i], &page->arena));
    }
    write_objective(page, &config->objective);
    html_end_table(page);
}

const char *section_format_strategy(Html *page, const gasurr_settings *settings, size_t batch) {
    const char *options = strategy_format(&settings->strategy, OPTIONS_EFFECTIVE, &page->arena);
    const char *noise =
        settings->noise == GASURR_NOISE_AUTO ? ""
        : settings->noise == GASURR_NOISE_NONE
            ? ", no noise"
            : html_format(page, ", noise %s", number_format(settings->noise_sd).text);
    return html_format(
        page, "%s%s%s%s%s", options ? options : "",
        settings->budget ? html_format(page, ", budget %zu", settings->budget) : "",
        batch > 1 ? html_format(page, ", batch %zu", batch) : "",
        settings->replicates > 1 ? html_format(page, ", %zu replicates", settings->replicates) : "",
        noise);
}
