// Finds the best conditions for a simulated reaction. With a directory as the argument, the study
// is stored there and resumes; without one it is in memory.
#include <gasurr/gasurr.h>

#include <stdio.h>

static const char CONFIG[] = "variables:\n"
                             "  - {name: temp, type: real, min: 20, max: 140}\n"
                             "  - {name: metal, type: categorical, values: [Co, Ni, Pd]}\n"
                             "outputs: [{name: yield, goal: maximize}]\n"
                             "budget: 30\n"
                             "seed: 1\n";

// A point holds each variable in order: a number, or the index of a category.
static int evaluate_yield(const double *x, double *outputs, void *) {
    const double peak[] = {60, 75, 95};
    double offset = (x[0] - 85) / 40;
    outputs[0] = peak[(int)x[1]] / (1 + offset * offset);
    return 0; // anything else marks the trial as failed
}

int main(int argc, char **argv) {
    gasurr_study_options options = {.text = CONFIG, .folder = argc > 1 ? argv[1] : nullptr};
    gasurr_callbacks callbacks = {.fitness = evaluate_yield};
    gasurr_study *study = nullptr;
    gasurr_result result;
    gasurr_error error;
    if (gasurr_study_open(&options, &study, &error) != GASURR_OK ||
        gasurr_study_run(study, &callbacks, &error) != GASURR_OK ||
        gasurr_study_result(study, &result, &error) != GASURR_OK) {
        fprintf(stderr, "%s\n", error.message);
        gasurr_study_close(study);
        return 1;
    }
    const gasurr_record *best = result.best;
    const char *const *metals = gasurr_study_problem(study)->variables[1].labels;
    printf("%s at %.0f degrees yields %.1f, after %zu evaluations\n", metals[(int)best->x[1]],
           best->x[0], best->outputs[0], result.evaluations);
    gasurr_study_close(study);
}
