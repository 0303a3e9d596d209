// Classifies a row without an id: a duplicate, an open trial's result, or a new trial.
#include "sheet/cell_compare.h"
#include "space/point_set.h"
#include "study/codec.h"
#include "study/lab/sheet_import.h"

// A trial, or a version of one that a correction superseded.
typedef struct {
    size_t number;
    gasurr_record_state state;
    const double *x, *outputs;
    bool superseded;
    size_t next; // with the same key: its index plus 1, or 0
} IndexEntry;

// A key is the point and the objectives as floats, so a spreadsheet's rounding does not change it.
typedef struct {
    SheetImport *import;
    Arena *arena;
    PointSet keys;
    double *key;
    IndexEntry *entries;
    size_t count;
    size_t *first; // for each key, as Known.next
} TrialIndex;

// `outputs` is nullptr for an open trial.
static const double *make_key(const TrialIndex *index, const double *x, const double *outputs) {
    const Config *config = index->import->config;
    double *key = index->key;
    for (size_t v = 0; v < config->space.variable_count; v++) {
        *key++ = isnan(x[v]) ? INFINITY : (float)x[v];
    }
    for (size_t o = 0; o < config->outputs.count; o++) {
        const gasurr_output *output = &config->outputs.items[o];
        bool is_objective = outputs && output->goal != GASURR_RECORD && !output->formula;
        *key++ = !outputs                             ? -INFINITY
                 : is_objective && !isnan(outputs[o]) ? (float)outputs[o]
                                                      : INFINITY;
    }
    return index->key;
}

static gasurr_status add_index_entry(TrialIndex *index, const StoredTrial *trial, bool superseded,
                                     gasurr_error *error) {
    const SheetImport *import = index->import;
    const Config *config = import->config;
    const gasurr_record *record = &sequence_get_records(import->sequence)[trial->number - 1];
    IndexEntry indexed = {trial->number, trial->state, record->x, record->outputs, superseded, 0};
    if (superseded || status_is_failed_or_abandoned(trial->state) ||
        (!record->x && !state_is_open(trial->state))) {
        double *x = NEW(index->arena, double, config->space.variable_count);
        double *outputs = NEW(index->arena, double, config->outputs.count);
        TRY(arena_check(index->arena, error));
        json_auto_t *stored = nullptr;
        TRY(codec_parse_object(import->sequence->store, trial->x, &stored, error));
        TRY(import_decode_outputs(import, trial, outputs, error));
        indexed.x = codec_decode_point(config, stored, x, nullptr) ||
                            import_decode_unused_point(config, stored, x)
                        ? x
                        : nullptr;
        indexed.outputs = outputs;
    }
    if (!indexed.x) {
        return GASURR_OK;
    }
    const double *key =
        make_key(index, indexed.x, state_is_open(indexed.state) ? nullptr : indexed.outputs);
    if (!point_set_add(&index->keys, key)) {
        return error_no_memory(error);
    }
    size_t *first = &index->first[point_set_find(&index->keys, key)];
    indexed.next = *first;
    index->entries[index->count] = indexed;
    *first = ++index->count;
    return GASURR_OK;
}

// Lookup is last in, first out: current versions before superseded ones, and oldest trial first.
static gasurr_status build_index(TrialIndex *index, gasurr_error *error) {
    const SheetImport *import = index->import;
    const TrialSequence *sequence = import->sequence;
    StoredTrials superseded;
    TRY(sequence_copy_corrections(sequence, &superseded, index->arena, error));
    size_t width = import->config->space.variable_count + import->config->outputs.count;
    index->keys = (PointSet){.arena = index->arena, .dimension = width};
    index->key = NEW(index->arena, double, width);
    index->entries = NEW(index->arena, IndexEntry, superseded.count + import->stored.count);
    index->first = NEW(index->arena, size_t, superseded.count + import->stored.count);
    TRY(arena_check(index->arena, error));
    for (size_t i = 0; i < superseded.count; i++) {
        TRY(add_index_entry(index, &superseded.items[i], true, error));
    }
    for (size_t i = import->stored.count; i-- > 0;) {
        TRY(add_index_entry(index, &import->stored.items[i], false, error));
    }
    return GASURR_OK;
}

// An output that only one of the two has is not compared.
static bool matches_entry(const SheetImport *import, size_t entry, const IndexEntry *indexed) {
    const Config *config = import->config;
    const double *x = &import->table.points[entry * config->space.variable_count];
    const double *outputs = &import->table.outputs[entry * config->outputs.count];
    bool same = true;
    for (size_t v = 0; v < config->space.variable_count; v++) {
        same &= cell_numbers_equal(indexed->x[v], x[v]);
    }
    if (state_is_open(indexed->state)) {
        return same && !import->row_by_trial[indexed->number - 1];
    }
    bool shares_value = false;
    for (size_t o = 0; o < config->outputs.count; o++) {
        if (!isnan(outputs[o] - indexed->outputs[o])) {
            same &= cell_numbers_equal(indexed->outputs[o], outputs[o]);
            shares_value |= output_is_required(&config->outputs.items[o]);
        }
    }
    return same && (shares_value || (status_is_failed_or_abandoned(indexed->state) &&
                                     indexed->state == import->table.states[entry]));
}

// Looks among the trials that lack the objectives whose bits are set in `missing_mask`.
static const IndexEntry *find_entry(const TrialIndex *index, size_t entry, bool open,
                                    unsigned missing_mask) {
    const SheetImport *import = index->import;
    const double *x = &import->table.points[entry * import->config->space.variable_count];
    const double *outputs = &import->table.outputs[entry * import->config->outputs.count];
    const Outputs *specs = &import->config->outputs;
    make_key(index, x, open ? nullptr : outputs);
    for (size_t g = 0; g < specs->objective_count; g++) {
        if (missing_mask >> g & 1) {
            index->key[import->config->space.variable_count + specs->objective_indices[g]] =
                INFINITY;
        }
    }
    size_t key = point_set_find(&index->keys, index->key);
    for (size_t i = key == SIZE_MAX ? 0 : index->first[key]; i; i = index->entries[i - 1].next) {
        if (matches_entry(import, entry, &index->entries[i - 1])) {
            return &index->entries[i - 1];
        }
    }
    return nullptr;
}

// Such as an output that was added to the config and to a table that was already imported.
static bool adds_missing_output(const SheetImport *import, size_t entry,
                                const IndexEntry *indexed) {
    size_t count = import->config->outputs.count;
    const double *sds = sequence_get_records(import->sequence)[indexed->number - 1].noise_sds;
    bool adds_output = false;
    for (size_t o = 0; o < count; o++) {
        adds_output |=
            isnan(indexed->outputs[o]) && !isnan(import->table.outputs[entry * count + o]);
        adds_output |=
            (!sds || isnan(sds[o])) && !isnan(import->table.noise_sds[entry * count + o]);
    }
    return adds_output && !indexed->superseded && indexed->state == GASURR_RECORD_DONE &&
           !import->row_by_trial[indexed->number - 1];
}

// The row's stored result, or else one that it completes with a further objective.
static const IndexEntry *find_result(const TrialIndex *index, size_t entry) {
    const IndexEntry *indexed = find_entry(index, entry, false, 0);
    unsigned mask_count = 1U << index->import->config->outputs.objective_count;
    for (unsigned mask = 1; !indexed && mask < mask_count; mask++) {
        indexed = find_entry(index, entry, false, mask);
        indexed = indexed && adds_missing_output(index->import, entry, indexed) ? indexed : nullptr;
    }
    return indexed;
}

// A sheet with a trial column comes from `ask`, which fills in the status pending in advance.
static bool is_unfinished(const SheetImport *import, size_t entry) {
    const Table *table = &import->table;
    const char *status = table_get_text(table, entry, table->status_column);
    return status_is_running(status) ||
           (table->trial_column == SIZE_MAX && status_denies_result(status));
}

static gasurr_status match_row(const TrialIndex *index, size_t entry, gasurr_error *error) {
    SheetImport *import = index->import;
    const Outputs *outputs = &import->config->outputs;
    gasurr_told_row *row = &import->rows[entry];
    const IndexEntry *indexed = import->options->replicate ? nullptr : find_result(index, entry);
    if (indexed && !adds_missing_output(import, entry, indexed)) {
        sequence_format_id(row->trial, import->sequence, indexed->number);
        row->effect = GASURR_ROW_SKIPPED;
        return GASURR_OK;
    }
    indexed = indexed ? indexed : find_entry(index, entry, true, 0);
    if (indexed) {
        return import_update_trial(import, entry, indexed->number, error);
    }
    if (status_is_failed_or_abandoned(import->table.states[entry]) ||
        (outputs_count_required_values(outputs, &import->table.outputs[entry * outputs->count]) &&
         !is_unfinished(import, entry))) {
        return import_add_trial(import, entry, error);
    }
    row->effect = GASURR_ROW_BLANK;
    row_list_add(&import->rows_without_result, row->row);
    return GASURR_OK;
}

gasurr_status import_match_rows(SheetImport *import, gasurr_error *error) {
    SCRATCH(scratch);
    TrialIndex index = {.import = import, .arena = &scratch};
    for (size_t i = 0; i < import->table.row_count; i++) {
        if (!import->trial_numbers[i] && import_is_row_valid(import, i)) {
            TRY(index.key ? GASURR_OK : build_index(&index, error));
            TRY(match_row(&index, i, error));
        }
    }
    return GASURR_OK;
}
