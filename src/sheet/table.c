#include "sheet/table.h"

#include "sheet/status.h"
#include "sheet/table_layout.h"

gasurr_status table_find(Table *table, const TableRequest *request, CellErrors *errors,
                         gasurr_error *error) {
    Arena *arena = errors->arena;
    *table = (Table){.warnings = {.arena = arena}};
    TRY(table_find_columns(table, request, errors, error));
    TRY(table_find_rows(table, request, error));
    size_t variable_count = request->space->variable_count;
    size_t output_count = table_count_values(request) - variable_count;
    TRY(grid_check_values(&table->grid, table->row_count,
                          variable_count + output_count + table->extra_count, error));
    table->points = NEW(arena, double, (table->row_count * variable_count));
    table->outputs = NEW(arena, double, (table->row_count * output_count));
    table->noise_sds =
        NEW(arena, double, request->has_trial_columns ? table->row_count *output_count : 0);
    table->is_missing = NEW(arena, bool, (table->row_count * variable_count));
    table->texts = NEW(arena, const char *, (table->row_count * output_count));
    table->states = NEW(arena, gasurr_record_state, table->row_count);
    return arena_check(arena, error);
}

static void clear_unfinished_results(Table *table, const Outputs *outputs) {
    RowList unfinished = {}, blank = {};
    for (size_t i = 0; i < table->row_count; i++) {
        bool is_unfinished = status_denies_result(table_get_text(table, i, table->status_column));
        bool is_blank = true;
        for (size_t o = i * outputs->count; o < (i + 1) * outputs->count; o++) {
            table->outputs[o] = is_unfinished ? NAN : table->outputs[o];
            table->texts[o] = is_unfinished ? nullptr : table->texts[o];
            is_blank &= isnan(table->outputs[o]);
        }
        if (is_blank) {
            row_list_add(is_unfinished ? &unfinished : &blank,
                         table->grid.rows[table->rows[i]].number);
        }
    }
    warnings_add_skipped_rows(&table->warnings, table->grid.source, &unfinished,
                              "the status is failed, abandoned or pending");
    warnings_add_skipped_rows(&table->warnings, table->grid.source, &blank, "no result");
}

gasurr_status table_read(Table *table, const TableRequest *request, Arena *arena,
                         gasurr_error *error) {
    CellErrors errors = {.arena = arena};
    TRY(table_find(table, request, &errors, error));
    TRY(table_fill(table, request, &(TableHints){}, &errors, error));
    TRY(cell_errors_check(&errors, error));
    if (request->outputs) {
        clear_unfinished_results(table, request->outputs);
    }
    warnings_emit(&table->warnings);
    return arena_check(arena, error);
}
