#include "study/generations.h"

#include "sheet/csv_writer.h"
#include "system/atomic_file.h"

constexpr size_t SCORE_LENGTH = sizeof(GenerationScores) / sizeof(double);

gasurr_status generations_compute_log(const TrialSequence *sequence, GenerationLog *log,
                                      Arena *arena, gasurr_error *error) {
    SCRATCH(scratch);
    const Outputs *outputs = &sequence->config->outputs;
    size_t trial_count = outputs->objective_count ? sequence_get_counts(sequence).total : 0;
    double *observed = NEW(&scratch, double, trial_count),
           *predicted = NEW(&scratch, double, trial_count);
    TRY(arena_check(&scratch, error));
    *log = (GenerationLog){};
    GenerationScores scores = {};
    double generation_id = 0, evaluation_count = 0;
    for (size_t number = 1; number <= trial_count; number++) {
        const gasurr_record *record = &sequence_get_records(sequence)[number - 1];
        bool is_done = record->state == GASURR_RECORD_DONE;
        evaluation_count += is_done || record->state == GASURR_RECORD_FAILED;
        TrialPrediction prediction = sequence_get_prediction(sequence, number);
        if (!is_done || prediction.generation_id == 0 || sequence_is_excluded(sequence, number)) {
            continue;
        }
        if (prediction.generation_id != generation_id && scores.point_count > 0) {
            TRY(generation_log_append(log, scores, observed, predicted, arena, error));
            scores.point_count = 0;
        }
        generation_id = prediction.generation_id;
        observed[(size_t)scores.point_count] = record->outputs[outputs->first_objective];
        predicted[(size_t)scores.point_count] = prediction.value;
        scores = (GenerationScores){evaluation_count, scores.point_count + 1,
                                    .control_fraction = prediction.control_fraction};
    }
    return scores.point_count > 0
               ? generation_log_append(log, scores, observed, predicted, arena, error)
               : GASURR_OK;
}

gasurr_status generations_store_log(Store *store, const char *key, const GenerationLog *log,
                                    gasurr_error *error) {
    SCRATCH(scratch);
    const char *log_key = arena_format(&scratch, "%s generations", key);
    TRY(arena_check(&scratch, error));
    return log->count ? store_put_curve(store, log_key, (const double *)log->items,
                                        log->count * SCORE_LENGTH, error)
                      : GASURR_OK;
}

gasurr_status generations_load_log(Store *store, const char *key, GenerationLog *log, Arena *arena,
                                   gasurr_error *error) {
    SCRATCH(scratch);
    const char *log_key = arena_format(&scratch, "%s generations", key);
    TRY(arena_check(&scratch, error));
    double *values;
    size_t value_count;
    TRY(store_copy_curve(store, log_key, &values, &value_count, arena, error));
    size_t count = value_count / SCORE_LENGTH;
    *log = (GenerationLog){count, count, (GenerationScores *)values};
    return GASURR_OK;
}

static void write_run(CsvWriter *writer, const StrategyLogs *strategy, size_t repeat) {
    const GenerationLog *log = &strategy->runs[repeat];
    for (size_t g = 0; g < log->count; g++) {
        const GenerationScores *scores = &log->items[g];
        const double numbers[] = {
            (double)repeat + 1,       (double)g + 1, scores->evaluation_count, scores->point_count,
            scores->rank_correlation, scores->rmse,  scores->control_fraction};
        csv_put_text(writer, strategy->label);
        for (size_t i = 0; i < COUNT_OF(numbers); i++) {
            csv_put_number(writer, numbers[i]);
        }
        if (strategy->problem) {
            csv_put_text(writer, strategy->problem);
        }
        csv_end_row(writer);
    }
}

gasurr_status generations_write_file(const char *directory, size_t count,
                                     const StrategyLogs *strategies, gasurr_error *error) {
    size_t row_count = 0;
    for (size_t i = 0; i < count; i++) {
        for (size_t r = 0; r < strategies[i].run_count; r++) {
            row_count += strategies[i].runs[r].count;
        }
    }
    if (!directory || row_count == 0) {
        return GASURR_OK;
    }
    SCRATCH(scratch);
    const char *path = arena_format(&scratch, "%s/generations.csv", directory);
    TRY(arena_check(&scratch, error));
    AtomicFile atomic_file;
    TRY(atomic_file_open(&atomic_file, path, error));
    CsvWriter writer = {.file = atomic_file.stream};
    fputs("strategy,repeat,generation,evaluations,points,rank_correlation,rmse,control_fraction",
          writer.file);
    fputs(strategies->problem ? ",problem" : "", writer.file);
    csv_end_row(&writer);
    for (size_t i = 0; i < count; i++) {
        for (size_t r = 0; r < strategies[i].run_count; r++) {
            write_run(&writer, &strategies[i], r);
        }
    }
    return atomic_file_commit(&atomic_file, GASURR_OK, error);
}
