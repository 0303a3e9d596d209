#include "server/draft.h"

#include "config/lab_subset.h"
#include "study/json/call.h"

#include <gasurr/draft.h>

#include <string.h>

static const char *find_goal_name(const gasurr_problem *problem, const char *column) {
    for (size_t i = 0; i < problem->output_count; i++) {
        const gasurr_output *output = &problem->outputs[i];
        if (output->goal != GASURR_RECORD && strcmp(output->name, column) == 0) {
            return output->goal == GASURR_MAXIMIZE ? "maximize" : "minimize";
        }
    }
    return nullptr;
}

static void put_draft(JsonWriter *writer, const gasurr_draft *draft,
                      const gasurr_problem *problem) {
    json_open(writer, nullptr, '{');
    json_put_text(writer, "config", draft->config);
    json_open(writer, "questions", '[');
    for (size_t i = 0; i < draft->question_count; i++) {
        json_put_text(writer, nullptr, draft->questions[i]);
    }
    json_close(writer, ']');
    json_open(writer, "columns", '[');
    for (const gasurr_draft_column *column = draft->columns;
         column < draft->columns + draft->column_count; column++) {
        json_open(writer, nullptr, '{');
        json_put_text(writer, "name", column->name);
        json_put_text(writer, "role", column->role);
        json_put_text(writer, "goal", find_goal_name(problem, column->name));
        json_put_bool(writer, "is_numeric", column->is_numeric);
        json_close(writer, '}');
    }
    json_close(writer, ']');
    json_close(writer, '}');
}

// The config is loaded for its goals, which may have been guessed.
static gasurr_status write_draft(const gasurr_draft_options *options, gasurr_draft *draft,
                                 JsonWriter *writer, gasurr_error *error) {
    TRY(gasurr_draft_config(options, draft, error));
    TRY(lab_subset_check_config(draft->config, error));
    gasurr_study *study;
    TRY(gasurr_study_open(&(gasurr_study_options){.text = draft->config}, &study, error));
    put_draft(writer, draft, gasurr_study_problem(study));
    gasurr_study_close(study);
    return GASURR_OK;
}

gasurr_status draft_write_json(json_t *parameters, JsonWriter *writer, gasurr_error *error) {
    SCRATCH(scratch);
    Call call = {.parameters = parameters, .arena = &scratch};
    gasurr_draft_options options = {};
    const char *worksheet = nullptr;
    json_t *maximize = nullptr, *minimize = nullptr;
    TRY(call_unpack(&call, error, "{s:s s?s s?s s?s s?s s?o s?o}", "path", &options.path, "name",
                    &options.display_name, "worksheet", &worksheet, "encoding", &options.encoding,
                    "hidden", &options.hidden, "maximize", &maximize, "minimize", &minimize));
    options.path =
        worksheet ? arena_format(&scratch, "%s#%s", options.path, worksheet) : options.path;
    TRY(call_decode_strings(&call, maximize, &options.maximize, &options.maximize_count, error));
    TRY(call_decode_strings(&call, minimize, &options.minimize, &options.minimize_count, error));
    gasurr_draft draft;
    gasurr_status status = write_draft(&options, &draft, writer, error);
    gasurr_draft_free(&draft);
    return status;
}
