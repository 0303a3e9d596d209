// Evaluations to recover random parameters from their curve. docs/benchmarks.md gives the method.
//
//     least_squares [RUNS [FIRST_SEED [MODE [PROBLEM]]]]
//
// MODE is a sum of: 1 to add noise to the data, 2 for batches of 4, 4 to tell only the sum of
// squares, and 8 to make 50 evaluations and then score the report's verdicts on identifiability.
#include "analysis/identifiability.h"
#include "base/number.h"
#include "base/random.h"
#include "optimizer/internal.h"

#include <gasurr/optimizer.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

constexpr size_t LENGTH = 48;
constexpr size_t MAX_DIMENSION = 12;
constexpr size_t BUDGET = 80;
constexpr size_t VERDICT_BUDGET = 50;
constexpr size_t BATCH_SIZE = 4;
constexpr double TOLERANCE = 1e-6;      // of the data's sum of squares
constexpr double RELATIVE_NOISE = 0.03; // of the data's root mean square

enum { NOISY_DATA = 1, BATCHES = 2, SCALAR = 4, VERDICTS = 8 };

// Counts of parameters.
typedef struct {
    size_t identifiable, falsely_flagged, covered, unidentifiable, flagged;
} Verdicts;

// Each takes parameters from 0 to 1, and a time from 0 to 1.
static double compute_kinetics(const double *p, double t) {
    double first = 2 * pow(10, p[0]), second = 0.15 * pow(10, p[1]);
    return (0.5 + p[2]) * first / (first - second) * (exp(-second * t) - exp(-first * t)) +
           0.3 * p[3];
}

static double compute_dose_response(const double *p, double t) {
    return 0.3 * p[0] + (0.5 + p[1]) / (1 + pow(10, 4 * (0.5 + 2.5 * p[2]) * (p[3] - t)));
}

static double compute_peaks(const double *p, double t) {
    return (0.3 + p[0]) * exp(-square((t - 0.1 - 0.45 * p[1]) / (0.04 + 0.1 * p[2]))) +
           (0.3 + p[3]) * exp(-square((t - 0.45 - 0.45 * p[4]) / (0.04 + 0.1 * p[5]))) +
           0.3 * p[6] * t;
}

// The prey of a Lotka-Volterra system.
static double compute_prey(const double *p, double t) {
    double log_prey = log(0.5 + 1.5 * p[4]), log_predators = 0, step = t / 10;
    for (int i = 0; i < 100; i++) {
        log_prey += step * (0.5 + p[0] - (0.5 + p[1]) * exp(log_predators));
        log_predators += step * ((0.5 + p[2]) * exp(log_prey) - 0.5 - p[3]);
    }
    return exp(log_prey);
}

static double compute_chirp(const double *p, double t) {
    return (0.5 + p[0]) * sin((6 + 14 * p[1]) * t + 6 * p[2] * t * t + 2 * p[3]) + p[4] * t;
}

// The temperature along a rod of 12 layers, between fixed end temperatures.
static double compute_rod(const double *p, double t) {
    double before = 0, total = 0;
    for (size_t i = 0; i < MAX_DIMENSION; i++) {
        double resistance = pow(10, p[i]);
        before += resistance * clamp(t * MAX_DIMENSION - (double)i, 0, 1);
        total += resistance;
    }
    return before / total - t;
}

// Only the product of the first two parameters matters, and the third has no effect.
static double compute_redundant(const double *p, double t) {
    return (0.5 + p[0]) * (0.5 + p[1]) * exp(-(1 + 4 * p[3]) * t) + p[4] * t * t;
}

typedef struct {
    const char *name;
    size_t dimension;
    double (*compute)(const double *p, double t);
    size_t unidentifiable_count; // of the first parameters
} Problem;

static const Problem PROBLEMS[] = {
    {"kinetics", 4, compute_kinetics, 0},   {"dose-response", 4, compute_dose_response, 0},
    {"peaks", 7, compute_peaks, 0},         {"prey", 5, compute_prey, 0},
    {"chirp", 5, compute_chirp, 0},         {"rod", 12, compute_rod, 12},
    {"redundant", 5, compute_redundant, 3},
};

static double compute_curve(const Problem *problem, const double *p, const double *data,
                            double *curve) {
    double sum = 0;
    for (size_t i = 0; i < LENGTH; i++) {
        curve[i] = problem->compute(p, (double)i / (LENGTH - 1));
        sum += square(curve[i] - data[i]);
    }
    return sum;
}

// Returns the threshold of success. With noise, that is the sum of squares of the true parameters.
static double generate_data(const Problem *problem, uint64_t seed, bool is_noisy, double *truth,
                            double *data) {
    Random random = random_create_stream(~seed, problem - PROBLEMS);
    double noise = 0;
    for (size_t i = 0; i < problem->dimension; i++) {
        truth[i] = 0.05 + 0.9 * random_uniform(&random);
    }
    double sum = compute_curve(problem, truth, (double[LENGTH]){}, data);
    for (size_t i = 0; is_noisy && i < LENGTH; i++) {
        double deviation = RELATIVE_NOISE * sqrt(sum / LENGTH) * random_normal(&random);
        data[i] += deviation;
        noise += square(deviation);
    }
    return is_noisy ? noise : TOLERANCE * sum;
}

static gasurr_status score_verdicts(gasurr_optimizer *optimizer, const Problem *problem,
                                    const double *truth, Verdicts *verdicts, gasurr_error *error) {
    SCRATCH(scratch);
    TRY(gasurr_advise(optimizer, &(gasurr_advice){}, error));
    const gasurr_trial *best = gasurr_best(optimizer);
    ParameterEstimates estimates;
    TRY(identifiability_estimate(&estimates, optimizer_get_advice_models(optimizer)->items, best->x,
                                 best->outputs[0], &scratch, error));
    for (size_t i = 0; i < estimates.count; i++) {
        ParameterEstimate estimate = estimates.items[i];
        bool is_flagged = estimate.verdict != PARAMETER_DETERMINED;
        if (i < problem->unidentifiable_count) {
            verdicts->unidentifiable++;
            verdicts->flagged += is_flagged;
        } else {
            verdicts->identifiable++;
            verdicts->falsely_flagged += is_flagged;
            verdicts->covered += !is_flagged && truth[i] >= estimate.interval.low &&
                                 truth[i] <= estimate.interval.high;
        }
    }
    return GASURR_OK;
}

// BUDGET + 1 without a success.
static size_t count_evaluations(const Problem *problem, uint64_t seed, int mode,
                                Verdicts *verdicts) {
    static const char *const NAMES[] = {"a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "l"};
    double truth[MAX_DIMENSION], data[LENGTH];
    double threshold = generate_data(problem, seed, mode & NOISY_DATA, truth, data);
    gasurr_variable variables[MAX_DIMENSION];
    for (size_t i = 0; i < problem->dimension; i++) {
        variables[i] = (gasurr_variable){.name = NAMES[i], .max = 1};
    }
    gasurr_output output = {.name = "y", .goal = GASURR_MINIMIZE};
    output.curve = mode & SCALAR ? nullptr : data;
    output.curve_length = mode & SCALAR ? 0 : LENGTH;
    gasurr_problem spec = {problem->dimension, variables, .output_count = 1, .outputs = &output};
    gasurr_settings settings = {.seed = seed, .budget = BUDGET};
    gasurr_optimizer *optimizer;
    gasurr_error error;
    gasurr_status status = gasurr_create(&spec, &settings, &optimizer, &error);
    size_t count = 0, opened = 0;
    double best = INFINITY;
    while (status == GASURR_OK &&
           (mode & VERDICTS ? count < VERDICT_BUDGET : count < BUDGET && best > threshold)) {
        const gasurr_trial *trials[BATCH_SIZE];
        status =
            gasurr_ask_batch(optimizer, mode & BATCHES ? BATCH_SIZE : 1, trials, &opened, &error);
        for (size_t i = 0; i < opened && status == GASURR_OK; i++, count++) {
            double outputs[1 + LENGTH];
            outputs[0] = compute_curve(problem, trials[i]->x, data, &outputs[1]);
            best = fmin(best, outputs[0]);
            status = gasurr_tell(optimizer, trials[i]->id, outputs, &error);
        }
    }
    if (status == GASURR_OK && (mode & VERDICTS)) {
        status = score_verdicts(optimizer, problem, truth, verdicts, &error);
    }
    gasurr_free(optimizer);
    if (status != GASURR_OK) {
        fprintf(stderr, "%s\n", error.message);
        exit(1);
    }
    return count + (best > threshold);
}

int main(int argc, char **argv) {
    size_t run_count = argc > 1 ? strtoul(argv[1], nullptr, 10) : 20;
    uint64_t first_seed = argc > 2 ? strtoul(argv[2], nullptr, 10) : 0;
    int mode = argc > 3 ? (int)strtol(argv[3], nullptr, 10) : 0;
    for (const Problem *problem = PROBLEMS; problem < PROBLEMS + COUNT_OF(PROBLEMS); problem++) {
        if (argc > 4 && strcmp(argv[4], problem->name) != 0) {
            continue;
        }
        size_t sum = 0, miss_count = 0;
        Verdicts verdicts = {};
        for (size_t run = 0; run < run_count; run++) {
            size_t count = count_evaluations(problem, first_seed + run, mode, &verdicts);
            sum += min_size(count, BUDGET);
            miss_count += count > BUDGET;
        }
        if (mode & VERDICTS) {
            printf("%s: flagged %zu of %zu unidentifiable and %zu of %zu others; covered %zu of "
                   "the rest\n",
                   problem->name, verdicts.flagged, verdicts.unidentifiable,
                   verdicts.falsely_flagged, verdicts.identifiable, verdicts.covered);
        } else {
            printf("%s: %.1f evaluations, %zu missed\n", problem->name,
                   (double)sum / (double)run_count, miss_count);
        }
    }
    printf("%.1f CPU s\n", (double)clock() / CLOCKS_PER_SEC);
}
