// The result of gasurr_study_compare(). docs/comparisons.md defines each statistic.
#pragma once

#include <gasurr/optimizer.h>

// One strategy's statistics. One without a value is NaN.
typedef struct {
    const char *name, *label; // the name of imported runs is "curves"
    size_t budget;
    double best, reached, evaluations, saved;
    double saved_interval[2];
    double saved_lower_bound; // in place of `saved`, if the baseline missed the target
    const char *control;      // the label of its matched control, or NULL
    double saved_by_surrogate, saved_by_surrogate_interval[2], saved_by_surrogate_lower_bound;
    double expected_running_time;
    double rank; // 1 is best; over several problems, the mean
    size_t repeats;
    bool imported;
    const double *values;       // run r scored values[r * budget + n - 1] after n evaluations
    const double *runtime_ecdf; // after n evaluations, at index n - 1
} gasurr_standing;

// Mann-Whitney tests, with Holm's correction over all pairs. An effect size is the probability that
// a run of the first strategy beats one of the second.
typedef struct {
    const char *labels[2];
    size_t budget;                                   // the smaller one, at which both are cut off
    double p_value, unadjusted_p_value, effect_size; // of the evaluations to the target
    double best_p_value, best_effect_size;           // of the best value at `budget`
} gasurr_pairwise_test;

enum { GASURR_ECDF_TARGET_COUNT = 21 };

typedef struct gasurr_comparison {
    bool interrupted; // then there are no standings
    double target;
    uint64_t seed;
    size_t repeats;
    size_t reused;      // runs that were already stored
    bool true_values;   // a noisy built-in was scored without its noise
    const char *curves; // the path of the CSV file of best-so-far curves; NULL in memory
    size_t count;
    const gasurr_standing *standings; // the baseline comes first
    // With several objectives the statistics are hypervolumes, with this reference point.
    double reference[GASURR_MOST_GOALS];
    const char *name;           // of the problem
    const char *target_summary; // such as "y of 0.5 or less"; NULL without a target
    size_t run_count;           // without imported ones
    size_t pairwise_test_count;
    const gasurr_pairwise_test *pairwise_tests;
    double ecdf_targets[GASURR_ECDF_TARGET_COUNT];
    // With `compare.problems`, the result of each. The standings above then have only the names,
    // the largest budget, and the means of `rank` and `runtime_ecdf`. Those are NaN and NULL for
    // imported runs that lack a problem.
    size_t problem_count;
    const struct gasurr_comparison *problems;
    size_t warning_count;
    const char *const *warnings; // name the imported runs that were excluded
                                 // With a `cost`, every count of evaluations above is a count of
                                 // steps of this cost; else 0.
    double cost_step;
} gasurr_comparison;
