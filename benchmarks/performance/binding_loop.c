// Asks and tells in memory until the budget of the config in argv[1] is exhausted, and prints the
// CPU time in seconds. It is the baseline of binding.py.
#include <gasurr/gasurr.h>

#include <time.h>

int main(int argc, char **argv) {
    gasurr_study_options options = {.text = argc == 2 ? argv[1] : nullptr};
    gasurr_study *study = nullptr;
    gasurr_record trial;
    gasurr_error error;
    gasurr_status status = gasurr_study_open(&options, &study, &error);
    clock_t start = clock();
    while (status == GASURR_OK && (status = gasurr_study_ask(study, &trial, &error)) == GASURR_OK) {
        status = gasurr_study_tell(study, trial.id, &(double){trial.x[0]}, nullptr, &error);
    }
    printf("%f\n", (double)(clock() - start) / CLOCKS_PER_SEC);
    gasurr_study_close(study);
    if (status != GASURR_EXHAUSTED) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
}
