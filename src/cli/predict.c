// gasurr predict: a model's mean and standard deviation at the user's points.
#include "cli/cli.h"

static gasurr_status run_predict(const Invocation *invocation, gasurr_error *error) {
    auto models = invocation->models;
    if (models.count > 1) {
        return error_invalid(error, "predict takes one --model, but got %s and %s", models.items[0],
                             models.items[1]);
    }
    gasurr_model *model;
    TRY(gasurr_model_train(
        invocation->study,
        &(gasurr_data){invocation->data, invocation->encoding, invocation->hidden},
        models.count ? models.items[0] : nullptr, &model, error));
    auto write = invocation->json ? gasurr_model_predict_json : gasurr_model_predict_sheet;
    gasurr_status status = write(model, invocation->arguments[1], stdout, error);
    gasurr_model_free(model);
    return status;
}

const Command predict_command = {
    .name = "predict",
    .arguments = "CONFIG POINTS",
    .summary = "Add each output's predicted mean and sd to a CSV of points",
    .options = OPTIONS_CONFIG | OPTION_DATA | OPTION_MODEL | OPTION_ENCODING | OPTION_HIDDEN_ROWS |
               OPTION_JSON,
    .prints_data = true,
    .run = run_predict,
};
