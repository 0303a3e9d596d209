// The mean cost of reaching 97% of the maximum of four random Gaussian wells in 3 variables, with
// earlier tasks or a cheap fidelity; and the CPU time of one ask with many earlier results.
// Usage: sources [RUN_COUNT]
#include "base/number.h"
#include "base/random.h"

#include <gasurr/optimizer.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { DIMENSION = 3, WELL_COUNT = 4, MAX_SOURCE_COUNT = 20 };
constexpr uint64_t FIRST_SEED = 1000;
constexpr double MAX_COST = 60;
constexpr double MISS_COST = 90;

typedef struct {
    double height, center[DIMENSION], weight[DIMENSION];
} Well;

typedef struct {
    const char *name;
    gasurr_role role;
    size_t source_count, row_count; // of each source, told before the search
    double scale;                   // of the sources' values
    bool is_unrelated;
} Scenario;

static const Scenario SCENARIOS[] = {
    {"no side information", GASURR_ROLE_TASK, .scale = 1},
    {"2 similar tasks of 30 rows", GASURR_ROLE_TASK, 2, 30, .scale = 30},
    {"2 inverse tasks", GASURR_ROLE_TASK, 2, 30, .scale = -30},
    {"2 unrelated tasks", GASURR_ROLE_TASK, 2, 30, 30, .is_unrelated = true},
    {"a similar level at a tenth of the cost", GASURR_ROLE_FIDELITY, 1, .scale = 0.8},
    {"an unrelated level", GASURR_ROLE_FIDELITY, 1, 0, 0.8, .is_unrelated = true},
};

// The last wells are the target's.
typedef struct {
    const Scenario *scenario;
    Well wells[MAX_SOURCE_COUNT + 1][WELL_COUNT];
    gasurr_optimizer *optimizer;
} Run;

static gasurr_error error;

static void check_status(gasurr_status status) {
    if (status != GASURR_OK) {
        fprintf(stderr, "%s\n", error.message);
        exit(EXIT_FAILURE);
    }
}

static void sample_wells(Well *wells, Random *random) {
    for (size_t k = 0; k < WELL_COUNT; k++) {
        wells[k].height = k ? 0.55 + 0.35 * random_uniform(random) : 1;
        for (size_t i = 0; i < DIMENSION; i++) {
            wells[k].center[i] = 0.15 + 0.7 * random_uniform(random);
            wells[k].weight[i] = 3 + 20 * square(random_uniform(random));
        }
    }
}

static void perturb_wells(Well *wells, const Well *original, Random *random) {
    for (size_t k = 0; k < WELL_COUNT; k++) {
        wells[k] = original[k];
        wells[k].height *= 0.92 + 0.16 * random_uniform(random);
        for (size_t i = 0; i < DIMENSION; i++) {
            wells[k].center[i] += 0.08 * random_uniform(random) - 0.04;
        }
    }
}

// A smooth maximum of the wells.
static double evaluate_wells(const Well *wells, const double *x) {
    double sum = 0;
    for (size_t k = 0; k < WELL_COUNT; k++) {
        double exponent = 0;
        for (size_t i = 0; i < DIMENSION; i++) {
            exponent += wells[k].weight[i] * square(x[i] - wells[k].center[i]);
        }
        sum += pow(wells[k].height * exp(-exponent), 4);
    }
    return pow(sum, 0.25);
}

static void tell_result(const Run *run, const gasurr_trial *trial) {
    size_t source = (size_t)trial->x[DIMENSION];
    double y = evaluate_wells(run->wells[source], trial->x);
    y = source == run->scenario->source_count ? y : run->scenario->scale * y + 0.1;
    check_status(gasurr_tell(run->optimizer, trial->id, &y, &error));
}

static void start_run(Run *run, const Scenario *scenario, uint64_t seed) {
    double target = (double)scenario->source_count;
    const gasurr_variable variables[] = {
        {"a", .max = 1},
        {"b", .max = 1},
        {"c", .max = 1},
        {"source", GASURR_INTEGER, .max = target, .role = scenario->role, .target_value = target}};
    gasurr_problem problem = {
        COUNT_OF(variables), variables, 1, &(gasurr_output){"y", .goal = GASURR_MAXIMIZE},
        .cost = scenario->role == GASURR_ROLE_FIDELITY ? "0.1 + 0.9 * source" : "1"};
    run->scenario = scenario;
    check_status(
        gasurr_create(&problem, &(gasurr_settings){.seed = seed}, &run->optimizer, &error));
    Random random = random_create_stream(seed, 0);
    sample_wells(run->wells[scenario->source_count], &random);
    for (size_t s = 0; s < scenario->source_count; s++) {
        if (scenario->is_unrelated) {
            sample_wells(run->wells[s], &random);
        } else {
            perturb_wells(run->wells[s], run->wells[scenario->source_count], &random);
        }
        for (size_t row = 0; row < scenario->row_count; row++) {
            double x[DIMENSION + 1] = {[DIMENSION] = (double)s};
            for (size_t i = 0; i < DIMENSION; i++) {
                x[i] = random_uniform(&random);
            }
            const gasurr_trial *trial;
            check_status(gasurr_add(run->optimizer, x, &trial, &error));
            tell_result(run, trial);
        }
    }
}

static void evaluate_next_point(const Run *run) {
    const gasurr_trial *trial;
    check_status(gasurr_ask(run->optimizer, &trial, &error));
    tell_result(run, trial);
}

static double measure_cost(const Scenario *scenario, uint64_t seed) {
    Run run;
    start_run(&run, scenario, seed);
    const Well *wells = run.wells[scenario->source_count];
    double threshold = 0.97 * evaluate_wells(wells, wells->center), cost = 0;
    for (const gasurr_trial *best = nullptr;
         cost <= MAX_COST && !(best && best->outputs[0] >= threshold);) {
        evaluate_next_point(&run);
        best = gasurr_best(run.optimizer);
        cost = gasurr_get_total_cost(run.optimizer);
    }
    gasurr_free(run.optimizer);
    return cost <= MAX_COST ? cost : MISS_COST;
}

static void measure_ask_time() {
    Run run;
    start_run(&run, &(Scenario){"", GASURR_ROLE_TASK, MAX_SOURCE_COUNT, 500, .scale = 30},
              FIRST_SEED);
    for (size_t i = 1; i <= 15; i++) {
        clock_t start = clock();
        evaluate_next_point(&run);
        if (i == 1 || i == 15) {
            printf("ask %zu with 10,000 rows of 20 tasks: %.2f s\n", i,
                   (double)(clock() - start) / CLOCKS_PER_SEC);
        }
    }
    gasurr_free(run.optimizer);
}

int main(int argc, char **argv) {
    size_t count = argc > 1 ? strtoul(argv[1], nullptr, 10) : 40;
    for (size_t s = 0; s < COUNT_OF(SCENARIOS) && count > 1; s++) {
        double sum = 0, sum_of_squares = 0, n = (double)count;
        for (size_t i = 0; i < count; i++) {
            double cost = measure_cost(&SCENARIOS[s], FIRST_SEED + i);
            sum += cost;
            sum_of_squares += square(cost);
        }
        printf("%-40s %5.1f ± %.1f\n", SCENARIOS[s].name, sum / n,
               sqrt((sum_of_squares - sum * sum / n) / (n - 1) / n));
    }
    measure_ask_time();
    return EXIT_SUCCESS;
}
