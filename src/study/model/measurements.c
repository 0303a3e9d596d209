#include "study/model/measurements.h"

#include "base/caller.h"
#include "optimizer/internal.h"
#include "sheet/table.h"
#include "space/roles.h"

#include "study/handle.h"

#include <string.h>

// A larger table gets a full GP by default, since no command waits for it.
constexpr size_t MAX_DEFAULT_MODEL_ROWS = 128;

static gasurr_status load_trials(Measurements *measurements, gasurr_study *study, Arena *arena,
                                 gasurr_error *error) {
    TRY(study_refresh(study, error));
    TRY(optimizer_load_trials(sequence_get_optimizer(&study->sequence), measurements->models, arena,
                              error));
    measurements->source = "the study";
    measurements->row_count = sequence_get_counts(&study->sequence).done;
    for (size_t i = 0; i < measurements->models->count; i++) {
        measurements->row_count =
            max_size(measurements->row_count, measurements->models->items[i].samples.count);
    }
    if (measurements->row_count + sequence_get_counts(&study->sequence).other_task == 0) {
        return error_invalid(error,
                             "the study has no results to train on; run it first, or "
                             "give a table of measurements with %s",
                             caller_get_option_name(CALLER_DATA));
    }
    return GASURR_OK;
}

// The encodable rows of the target, or else of the sources, that have a value for `output`.
static gasurr_status select_samples(const Table *table, const FeatureEncoding *encoding,
                                    const Config *config, size_t output, bool is_target,
                                    Arena *arena, SampleSet *samples, gasurr_error *error) {
    size_t dimension = config->space.variable_count, count = 0;
    double *points = NEW(arena, double, (table->row_count * dimension));
    double *values = NEW(arena, double, table->row_count);
    TRY(arena_check(arena, error));
    for (size_t i = 0; i < table->row_count; i++) {
        double value = table->outputs[i * config->outputs.count + output];
        const double *x = table->points + i * dimension;
        if (isfinite(value) && roles_is_target(&config->space, x) == is_target &&
            encoding_can_encode_point(encoding, &config->space, x)) {
            memcpy(points + count * dimension, x, dimension * sizeof *points);
            values[count++] = value;
        }
    }
    *samples = (SampleSet){count, points, .values = values};
    return GASURR_OK;
}

static gasurr_status load_table(Measurements *measurements, const Config *config,
                                const gasurr_data *data, Arena *arena, gasurr_error *error) {
    SCRATCH(scratch);
    TableRequest request = {.path = data->path,
                            .encoding = data->encoding,
                            .hidden = data->hidden,
                            .space = &config->space,
                            .outputs = &config->outputs,
                            .before = config->before};
    Table table;
    TRY(table_read(&table, &request, &scratch, error));
    FeatureEncoding encoding;
    TRY(encoding_init_from_points(&encoding, &config->space, table.row_count, table.points,
                                  &scratch, error));
    measurements->source = arena_strdup(arena, table.grid.source);
    measurements->row_count = table.row_count;
    for (size_t i = 0; i < config->outputs.count; i++) {
        PredictiveOutput *item = &measurements->models->items[i];
        TRY(select_samples(&table, &encoding, config, i, true, arena, &item->samples, error));
        TRY(select_samples(&table, &encoding, config, i, false, arena, &item->spec.source_samples,
                           error));
        if (item->spec.type || item->samples.count > MAX_DEFAULT_MODEL_ROWS) {
            item->spec.type = item->spec.type ? item->spec.type : &GP_TYPE;
            item->spec.effort = EFFORT_FULL;
        }
    }
    RowList unencodable = {};
    for (size_t i = 0; i < table.row_count; i++) {
        if (!encoding_can_encode_point(&encoding, &config->space,
                                       &table.points[i * config->space.variable_count])) {
            row_list_add(&unencodable, table.grid.rows[table.rows[i]].number);
        }
    }
    Warnings warnings = {.arena = arena};
    warnings_add_skipped_rows(
        &warnings, table.grid.source, &unencodable,
        "a variable is too far outside its bounds and the other rows to be modelled");
    warnings_emit(&warnings);
    return arena_check(arena, error);
}

gasurr_status measurements_load(Measurements *measurements, gasurr_study *study,
                                const gasurr_data *data, const SurrogateType *type, Arena *arena,
                                gasurr_error *error) {
    const Config *config = study_get_config(study);
    const gasurr_strategy *strategy = &config->settings.strategy;
    const Options *options =
        COPY(arena, &((Options){strategy->option_count, .items = strategy->options}), 1);
    TRY(arena_check(arena, error));
    TRY(predictive_set_init(&measurements->models, &config->space, &config->outputs,
                            &config->settings, options, arena, error));
    for (size_t i = 0; type && i < config->outputs.count; i++) {
        measurements->models->items[i].spec.type = type;
        measurements->models->items[i].spec.effort = EFFORT_FULL;
    }
    return data->path ? load_table(measurements, config, data, arena, error)
                      : load_trials(measurements, study, arena, error);
}

gasurr_status measurements_check_count(const Measurements *measurements, size_t output,
                                       size_t min_count, gasurr_error *error) {
    const PredictiveOutput *item = &measurements->models->items[output];
    size_t count = item->samples.count;
    return count >= min_count
               ? GASURR_OK
               : error_invalid(error, "%s has %zu %s with a value for %s%s; expected at least %zu",
                               measurements->source, count, count == 1 ? "row" : "rows",
                               item->spec.output->name,
                               item->spec.space->has_roles ? " at the target_value" : "",
                               min_count);
}
