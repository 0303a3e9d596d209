// Drafts a config from a sheet, and checks that the sheet can be read under it.
#include "study/draft/draft.h"

#include "config/config.h"
#include "sheet/table.h"

#include <stdlib.h>
#include <string.h>

constexpr size_t MAX_REPORTED_ERRORS = 5;

static gasurr_status infer_config(Draft *draft, gasurr_error *error) {
    TRY(draft_read_sheet(draft, error));
    warnings_add(&draft->questions,
                 "Can you go beyond these bounds and labels, or set finer steps? They are those of "
                 "the sheet, and no proposal leaves them.");
    TRY(draft_profile_columns(draft, error));
    TRY(draft_assign_roles(draft, error));
    draft_find_mixtures(draft);
    TRY(draft_resolve_blanks(draft, error));
    FOR_EACH_COLUMN(column, draft) {
        if (column->role == DRAFT_VARIABLE && !column->mixture) {
            (column->is_numeric ? draft_infer_range : draft_merge_labels)(draft, column);
        }
        if (column->is_numeric && column->role <= DRAFT_GOAL) {
            draft_infer_text_rules(draft, column);
        }
    }
    return arena_check(draft->arena, error);
}

// Reads the sheet as `tell` would. A cell that only the user can resolve becomes a question.
static gasurr_status check_sheet(Draft *draft, const Config *config, gasurr_error *error) {
    SCRATCH(scratch);
    TableRequest request = {.grid = &draft->grid,
                            .hidden = draft->options->hidden,
                            .space = &config->space,
                            .outputs = &config->outputs,
                            .has_trial_columns = true,
                            .default_map_count = config->column_map.count,
                            .default_map = config->column_map.items};
    CellErrors errors = {.arena = &scratch};
    Table table;
    TRY(table_find(&table, &request, &errors, error));
    bool *allow_unused = NEW(&scratch, bool, table.row_count);
    TRY(arena_check(&scratch, error));
    memset(allow_unused, true, table.row_count);
    TRY(table_fill(&table, &request, &(TableHints){.allow_unused = allow_unused}, &errors, error));
    if (cell_errors_check(&errors, error) == GASURR_NO_MEMORY) {
        return GASURR_NO_MEMORY;
    }
    for (size_t i = 0; i < min_size(errors.item_count, MAX_REPORTED_ERRORS); i++) {
        warnings_add(&draft->questions, "What is meant here? `tell` will refuse it: %s",
                     errors.items[i].text);
    }
    return arena_check(draft->arena, error);
}

static gasurr_status validate_config(Draft *draft, gasurr_error *error) {
    const char *text = draft_format_config(draft);
    TRY(arena_check(draft->arena, error));
    [[gnu::cleanup(config_free)]] Config config;
    gasurr_status status = config_parse(&config, text, (StringList){}, error);
    if (status == GASURR_INVALID) {
        return error_invalid(error, "%s gives no valid config: %s", draft->grid.source,
                             error->message);
    }
    TRY(status);
    return check_sheet(draft, &config, error);
}

static void append_all(Warnings *all, const Warnings *part) {
    for (size_t i = 0; i < part->count; i++) {
        warnings_append(all, part->messages[i]);
    }
}

static gasurr_status publish_draft(const Draft *draft, gasurr_draft *result, gasurr_error *error) {
    static const char *const roles[] = {"variable", "goal", "recorded", "other"};
    Warnings questions = {.arena = draft->arena};
    gasurr_draft_column *columns = NEW(draft->arena, gasurr_draft_column, draft->column_count);
    append_all(&questions, &draft->questions);
    for (size_t c = 0; columns && c < draft->column_count; c++) {
        const DraftColumn *column = &draft->columns[c];
        columns[c] = (gasurr_draft_column){column->name, roles[column->role], column->is_numeric};
        append_all(&questions, &column->questions);
    }
    append_all(&questions, &draft->mixture_questions);
    const char *config = draft_format_config(draft);
    TRY(arena_check(draft->arena, error));
    *result = (gasurr_draft){config,  questions.count, questions.messages, draft->column_count,
                             columns, draft->arena};
    return GASURR_OK;
}

gasurr_status gasurr_draft_config(const gasurr_draft_options *options, gasurr_draft *result,
                                  gasurr_error *error) {
    gasurr_error ignored;
    error = error ? error : &ignored;
    Arena *arena = calloc(1, sizeof *arena);
    *result = (gasurr_draft){.storage = arena};
    TRY(arena ? GASURR_OK : error_no_memory(error));
    TRY(options->path ? GASURR_OK
                      : error_invalid(error, "`path` is NULL; expected that of a sheet"));
    if (options->maximize_count + options->minimize_count > GASURR_MOST_GOALS) {
        return error_invalid(error, "%zu goals are named; expected at most %d",
                             options->maximize_count + options->minimize_count, GASURR_MOST_GOALS);
    }
    Draft draft = {options, arena, .questions = {.arena = arena},
                   .mixture_questions = {.arena = arena}};
    TRY(infer_config(&draft, error));
    TRY(validate_config(&draft, error));
    return publish_draft(&draft, result, error);
}

void gasurr_draft_free(gasurr_draft *draft) {
    if (draft->storage) {
        arena_free(draft->storage);
    }
    free(draft->storage);
    *draft = (gasurr_draft){};
}
