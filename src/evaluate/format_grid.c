#include "evaluate/format_grid.h"

#include "evaluate/placeholders.h"
#include "system/file.h"

#include <string.h>

static void find_digits(const Config *config, size_t *digits) {
    const Objective *objective = &config->objective;
    for (size_t i = 0; i < objective->arguments.count; i++) {
        const char *argument = objective->arguments.items[i];
        placeholders_find_digits(argument, strlen(argument), &config->space, digits);
    }
    size_t remaining = MAX_TEMPLATE_BYTES;
    for (size_t i = 0; i < objective->templates.count; i++) {
        SCRATCH(scratch);
        Bytes bytes;
        if (file_read(objective->templates.items[i], remaining, &scratch, &bytes, nullptr) !=
            GASURR_OK) {
            return;
        }
        remaining -= bytes.size;
        placeholders_find_digits(bytes.data, bytes.size, &config->space, digits);
    }
}

gasurr_status format_grid_apply(Config *config, gasurr_error *error) {
    if (config->objective.kind != OBJECTIVE_COMMAND || space_has_candidates(&config->space)) {
        return GASURR_OK;
    }
    Space *space = &config->space;
    size_t *digits = NEW(&config->arena, size_t, space->variable_count);
    gasurr_variable *specs = COPY(&config->arena, config->problem.variables, space->variable_count);
    TRY(arena_check(&config->arena, error));
    find_digits(config, digits);
    bool has_grid = false;
    for (size_t i = 0; i < space->variable_count; i++) {
        // Rounding a mixture's component would break the sum.
        if (digits[i] && !space->variables[i].level_count && !space->mixture_by_variable[i]) {
            specs[i].significant_digits = digits[i];
            has_grid = true;
        }
    }
    config->problem.variables = specs;
    gasurr_status status =
        has_grid ? space_init(space, &config->problem, &config->arena, nullptr, error) : GASURR_OK;
    return status == GASURR_INVALID && error
               ? error_invalid(error, "%s: with the digits that its placeholders print, %s",
                               config->objective.source_location, error->message)
               : status;
}
