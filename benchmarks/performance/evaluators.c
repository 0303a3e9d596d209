// The evaluator's CPU time per trial, against spawning the same program directly. Run it in an
// empty directory. The column "all ms" includes child processes.
#include "evaluate/evaluator.h"
#include "evaluate/process.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>

static double get_cpu_seconds(int who) {
    struct rusage usage;
    getrusage(who, &usage);
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           1e-6 * (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
}

typedef struct {
    double own, children;
} CpuTime;

static CpuTime get_cpu_time(void) {
    return (CpuTime){get_cpu_seconds(RUSAGE_SELF), get_cpu_seconds(RUSAGE_CHILDREN)};
}

static void print_row(const char *name, size_t trial_count, CpuTime before) {
    CpuTime after = get_cpu_time();
    double own = 1e3 * (after.own - before.own) / (double)trial_count;
    double children = 1e3 * (after.children - before.children) / (double)trial_count;
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("%-14s %8zu %10.4f %10.4f %8ld\n", name, trial_count, own, own + children,
           usage.ru_maxrss / 1024);
}

static gasurr_status run_trials(Evaluator *evaluator, size_t trial_count, gasurr_error *error) {
    for (size_t i = 0; i < trial_count; i++) {
        Outcome outcome;
        double x = (double)i / (double)trial_count;
        TRY(evaluator_start(evaluator, i, number_format((double)i).text, &x, error));
        TRY(evaluator_wait(evaluator, INFINITY, &outcome, error));
        if (outcome.kind != OUTCOME_DONE) {
            return error_failed(error, "%s", outcome.reason);
        }
    }
    return GASURR_OK;
}

static gasurr_status measure_objective(const char *name, const char *objective,
                                       const char *output_keys, size_t trial_count,
                                       gasurr_error *error) {
    SCRATCH(scratch);
    const char *text = arena_format(&scratch,
                                    "variables: [{name: x, type: real, min: 0, max: 1}]\n"
                                    "outputs: [{name: x2, goal: maximize, %s}]\nobjective: {%s}",
                                    output_keys, objective);
    EvaluatorOptions options = {.directory = arena_format(&scratch, "%s-%zu", name, trial_count)};
    TRY(arena_check(&scratch, error));
    [[gnu::cleanup(config_free)]] Config config = {};
    Evaluator *evaluator;
    TRY(config_parse(&config, text, (StringList){}, error));
    TRY(evaluator_open(&config, &options, &evaluator, error));
    CpuTime before = get_cpu_time();
    gasurr_status status = run_trials(evaluator, trial_count, error);
    evaluator_close(evaluator);
    print_row(name, trial_count, before);
    return status;
}

static gasurr_status measure_direct_spawn(size_t trial_count, gasurr_error *error) {
    const char *const argv[] = {"/bin/echo", "1", nullptr};
    CpuTime before = get_cpu_time();
    for (size_t i = 0; i < trial_count; i++) {
        pid_t pid;
        TRY(process_start(&(ProcessOptions){.argv = argv, .fd_count = 3, .fds = {-1, -1, -1}}, &pid,
                          error));
        waitpid(pid, nullptr, 0);
    }
    print_row("bare-echo", trial_count, before);
    return GASURR_OK;
}

static gasurr_status measure_all(gasurr_error *error) {
    for (size_t trial_count = 200; trial_count <= 2000; trial_count *= 10) {
        TRY(measure_objective("builtin", "builtin: wavy", "", 100 * trial_count, error));
        TRY(measure_objective("worker", "worker: [mawk, -Winteractive, '{print 1}']", "",
                              10 * trial_count, error));
        TRY(measure_objective("command", "command: /bin/echo 1", "", trial_count, error));
        TRY(measure_direct_spawn(trial_count, error));
    }
    // The only match comes first, so the whole gigabyte is searched.
    return measure_objective("gigabyte",
                             "command: [sh, -c, 'echo gain=1; yes step 1 done | head -c 1G']",
                             "pattern: 'gain\\s*=\\s*(\\S+)'", 1, error);
}

int main(void) {
    gasurr_error error;
    printf("%-14s %8s %10s %10s %8s\n", "objective", "trials", "own ms", "all ms", "peak MB");
    if (measure_all(&error) != GASURR_OK) {
        fprintf(stderr, "%s\n", error.message);
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
