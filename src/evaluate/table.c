// Replays measurements from a sheet.
#include "sheet/table.h"
#include "evaluate/driver.h"
#include "space/point_set.h"

#include <math.h>
#include <string.h>

// Rows with equal points are replicates, and a trial draws one of them.
typedef struct {
    PointSet points;
    const double *outputs;
    const char *const *texts;
    size_t *row_counts;   // for each point, its rows
    size_t *last_row;     // for each point, its last row
    size_t *previous_row; // for each row, the previous row with the same point
    double *key;
    const char *miss_hint; // appended to the failure reason of a missing point
} Replay;

// A spreadsheet keeps 15 digits, and a sum such as 0.1 + 0.2 adds rounding error to the last ones.
static const double *make_key(Replay *replay, const Space *space, const double *x) {
    for (size_t i = 0; i < space->variable_count; i++) {
        double snapped = variable_snap(&space->variables[i], x[i]);
        replay->key[i] = fabs(snapped - x[i]) <= 1e-14 * fabs(x[i]) ? snapped : x[i];
    }
    return replay->key;
}

static gasurr_status index_rows(Replay *replay, const Table *table, const Config *config,
                                Arena *arena, gasurr_error *error) {
    const Space *space = &config->space;
    replay->points = (PointSet){.arena = arena, .dimension = space->variable_count};
    replay->outputs = table->outputs;
    replay->texts = table->texts;
    replay->row_counts = NEW(arena, size_t, table->row_count);
    replay->last_row = NEW(arena, size_t, table->row_count);
    replay->previous_row = NEW(arena, size_t, table->row_count);
    replay->key = NEW(arena, double, space->variable_count);
    replay->miss_hint =
        table->other_label_count
            ? arena_format(arena, "; rows left out for a label that the config lacks: %zu",
                           table->other_label_count)
            : "";
    TRY(arena_check(arena, error));
    for (size_t row = 0; row < table->row_count; row++) {
        if (!outputs_count_required_values(&config->outputs,
                                           &table->outputs[row * config->outputs.count])) {
            continue;
        }
        const double *key = make_key(replay, space, &table->points[row * space->variable_count]);
        if (!point_set_add(&replay->points, key)) {
            return error_no_memory(error);
        }
        size_t point = point_set_find(&replay->points, key);
        replay->previous_row[row] = replay->last_row[point];
        replay->last_row[point] = row;
        replay->row_counts[point]++;
    }
    return GASURR_OK;
}

static gasurr_status table_open(Evaluator *evaluator, gasurr_error *error) {
    const Config *config = evaluator->config;
    evaluator->state = NEW(&evaluator->arena, Replay, 1);
    TRY(arena_check(&evaluator->arena, error));
    TableRequest request = {.path = config->objective.name,
                            .encoding = config->objective.encoding,
                            .hidden = config->objective.hidden,
                            .space = &config->space,
                            .outputs = &config->outputs,
                            .skip_other_labels = true};
    Table table;
    TRY(table_read(&table, &request, &evaluator->arena, error));
    if (table.row_count == 0) {
        return error_invalid(error, "%s: the table %s has no row with the config's labels",
                             config->objective.source_location, request.path);
    }
    return index_rows(evaluator->state, &table, config, &evaluator->arena, error);
}

static gasurr_status table_advance(Evaluator *evaluator, Job *job, gasurr_error *) {
    const Replay *replay = evaluator->state;
    size_t point = point_set_find(&replay->points, job->x);
    if (point == SIZE_MAX) {
        job_fail(job, OUTCOME_FAILED, "the table has no row with a result for this point%s",
                 replay->miss_hint);
        return GASURR_OK;
    }
    Random random = random_create_stream(~evaluator->options.seed, job->outcome.number);
    size_t row = replay->last_row[point];
    for (size_t skipped = random_index(&random, replay->row_counts[point]); skipped; skipped--) {
        row = replay->previous_row[row];
    }
    size_t width = evaluator->config->outputs.count;
    memcpy(job->outputs, &replay->outputs[row * width], width * sizeof *job->outputs);
    memcpy(job->texts, &replay->texts[row * width], width * sizeof *job->texts);
    job_complete(evaluator, job);
    return GASURR_OK;
}

const Driver table_driver = {.open = table_open, .advance = table_advance};
