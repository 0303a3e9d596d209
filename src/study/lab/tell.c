// Imports a sheet into a study atomically.
#include "base/caller.h"
#include "study/exclusion.h"
#include "study/handle.h"
#include "study/lab/sheet_import.h"

#include <string.h>

static gasurr_status import_rows(SheetImport *import, gasurr_error *error) {
    const TrialSequence *sequence = import->sequence;
    Arena *arena = import->arena;
    size_t count = import->table.row_count;
    TRY(sequence_copy_rows(sequence, &import->stored, arena, error));
    import->added_count = 0;
    import->row_by_trial = NEW(arena, size_t, import->stored.count);
    import->trial_numbers = NEW(arena, size_t, count);
    import->rows_without_result = import->rows_with_changed_extras = (RowList){};
    import->rows = NEW(arena, gasurr_told_row, count);
    TRY(arena_check(arena, error));
    TRY(import_read_rows(import, error));
    for (size_t i = 0; i < count; i++) {
        if (import->trial_numbers[i] && import_is_row_valid(import, i)) {
            TRY(import_update_trial(import, i, import->trial_numbers[i], error));
        }
    }
    TRY(import_match_rows(import, error));
    return cell_errors_check(&import->errors, error);
}

static const gasurr_record *copy_best(const SheetImport *import) {
    const TrialSequence *sequence = import->sequence;
    const gasurr_record *best =
        sequence_find_record(sequence, gasurr_best(sequence_get_optimizer(sequence)));
    gasurr_record *copy = best ? NEW(import->arena, gasurr_record, 1) : nullptr;
    if (copy) {
        *copy = record_copy(import->config, best, import->arena);
    }
    return copy;
}

static bool is_notable(const gasurr_told_row *row) {
    bool routine = row->effect == GASURR_ROW_RESULT || row->effect == GASURR_ROW_AMENDED ||
                   row->effect == GASURR_ROW_KNOWN || row->effect == GASURR_ROW_BLANK;
    return !routine || row->changes;
}

static void count_effects(const SheetImport *import, gasurr_told *told) {
    for (size_t i = 0; i < import->table.row_count; i++) {
        gasurr_told_row *row = &import->rows[i];
        row->notable = is_notable(row);
        told->effects[row->effect]++;
        told->earlier += row->earlier;
        told->outside += row->outside;
    }
    told->unused = exclusion_count_unused(import->sequence);
    exclusion_list_better(import->sequence, &told->better_excluded);
}

static gasurr_status import_sheet(gasurr_study *study, SheetImport *import, gasurr_told *told,
                                  gasurr_error *error) {
    TRY(table_find(&import->table, &import->request, &import->errors, error));
    TRY(study_refresh(study, error));
    if (!study->attached && !import->options->dry_run) {
        TRY(import_rows(import, error)); // an invalid sheet creates no directory
        TRY(study_attach(study, error));
    }
    TRY(study_begin(study, false, error));
    const gasurr_record *previous_best = copy_best(import);
    import->should_write = true;
    TRY(import_rows(import, error));
    TRY(import_check_versions(import, error));
    TRY(sequence_reload(import->sequence, error));
    const gasurr_record *best = copy_best(import);
    Table *table = &import->table;
    warnings_add_skipped_rows(&table->warnings, table->grid.source, &import->rows_without_result,
                              "no trial id, and no finished result for a goal or a constraint");
    if (import->rows_with_changed_extras.row_count) {
        warnings_add(
            &table->warnings,
            "%s: %s: an extra column differs from its stored cell, which is kept; %s replaces it",
            table->grid.source, row_list_format(&import->rows_with_changed_extras, import->arena),
            caller_get_option_name(CALLER_CORRECT));
    }
    TRY(arena_check(import->arena, error));
    *told = (gasurr_told){
        .count = import->table.row_count,
        .rows = import->rows,
        .best = best,
        .new_best = best && (!previous_best || strcmp(best->id, previous_best->id) != 0),
        .dry_run = import->options->dry_run,
        .unread_column_count = table->unread_count,
        .unread_columns = table->unread_columns,
        .warning_count = table->warnings.count,
        .warnings = table->warnings.messages,
    };
    count_effects(import, told);
    TRY(exclusion_list_outliers(import->sequence, &told->suspected_outliers, error));
    if (import->options->dry_run) {
        sequence_rollback(import->sequence);
        return GASURR_OK;
    }
    return sequence_commit(import->sequence, error);
}

gasurr_status study_import_sheet(gasurr_study *study, SheetImport *import, gasurr_told *told,
                                 gasurr_error *error) {
    *told = (gasurr_told){};
    arena_free(&study->reply);
    const Config *config = import->config = &study->config;
    const gasurr_tell_options *options = import->options;
    import->sequence = &study->sequence;
    import->arena = import->errors.arena = &study->reply;
    import->request = (TableRequest){.path = options->path,
                                     .display_name = import->display_name,
                                     .encoding = options->encoding,
                                     .hidden = options->hidden,
                                     .map_count = options->map_count,
                                     .map = options->map,
                                     .default_map_count = config->column_map.count,
                                     .default_map = config->column_map.items,
                                     .space = &config->space,
                                     .outputs = &config->outputs,
                                     .before = config->before,
                                     .candidates = config->candidate_table,
                                     .has_trial_columns = true};
    gasurr_status status = study_rollback_on_error(study, import_sheet(study, import, told, error));
    const CellErrors *errors = &import->errors;
    const char **problems = NEW(&study->reply, const char *, errors->item_count);
    for (size_t i = 0; problems && status == GASURR_INVALID && i < errors->item_count; i++) {
        problems[told->listed_count++] = errors->items[i].text;
    }
    told->problems = problems;
    told->problem_count = errors->count;
    told->unlisted_count = errors->unlisted_count;
    return status;
}

gasurr_status gasurr_study_tell_sheet(gasurr_study *study, const gasurr_tell_options *options,
                                      gasurr_told *told, gasurr_error *error) {
    return study_import_sheet(study, &(SheetImport){.options = options}, told, error);
}
