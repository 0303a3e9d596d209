#include "analysis/rank_test.h"

#include "base/arena.h"
#include "base/number.h"

#include <gsl/gsl_sort.h>
#include <math.h>

constexpr size_t MAX_EXACT_SAMPLE_SIZE = 8;

// P(U <= u). The null distribution of U is the Gaussian binomial coefficient, normalised.
static gasurr_status compute_exact_cdf(size_t small_count, size_t large_count, size_t u,
                                       double *probability, gasurr_error *error) {
    SCRATCH(scratch);
    double *counts = NEW(&scratch, double, u + 1);
    TRY(arena_check(&scratch, error));
    counts[0] = 1;
    double total = 1;
    for (size_t i = 1; i <= small_count; i++) {
        for (size_t k = u; k >= large_count + i; k--) {
            counts[k] -= counts[k - large_count - i];
        }
        for (size_t k = i; k <= u; k++) {
            counts[k] += counts[k - i];
        }
        total *= (double)(large_count + i) / (double)i;
    }
    *probability = 0;
    for (size_t k = 0; k <= u; k++) {
        *probability += counts[k] / total;
    }
    return GASURR_OK;
}

gasurr_status rank_test_compute(size_t a_count, double *a, size_t b_count, double *b,
                                RankTest *test, gasurr_error *error) {
    gsl_sort(a, 1, a_count);
    gsl_sort(b, 1, b_count);
    double u = 0, tie_term = 0;
    for (size_t i = 0, j = 0; i < a_count || j < b_count;) {
        double value = fmin(i < a_count ? a[i] : INFINITY, j < b_count ? b[j] : INFINITY);
        double a_ties = 0, b_ties = 0;
        for (; i < a_count && a[i] == value; i++) {
            a_ties++;
        }
        for (; j < b_count && b[j] == value; j++) {
            b_ties++;
        }
        u += a_ties * ((double)(b_count - j) + b_ties / 2);
        tie_term += pow(a_ties + b_ties, 3) - (a_ties + b_ties);
    }
    double pair_count = (double)(a_count * b_count), n = (double)(a_count + b_count);
    double variance = pair_count / 12 * (n + 1 - tie_term / (n * (n - 1)));
    double distance = fabs(u - pair_count / 2) - 0.5;
    double tail = distance > 0 ? erfc(distance / sqrt(2 * variance)) / 2 : 0.5;
    if (tie_term == 0 && min_size(a_count, b_count) <= MAX_EXACT_SAMPLE_SIZE) {
        TRY(compute_exact_cdf(min_size(a_count, b_count), max_size(a_count, b_count),
                              (size_t)fmin(u, pair_count - u), &tail, error));
    }
    *test = (RankTest){fmin(2 * tail, 1), u / pair_count};
    return GASURR_OK;
}

gasurr_status rank_test_adjust_holm(size_t count, double *p_values, gasurr_error *error) {
    SCRATCH(scratch);
    size_t *order = NEW(&scratch, size_t, count);
    TRY(arena_check(&scratch, error));
    gsl_sort_index(order, p_values, 1, count);
    double adjusted = 0;
    for (size_t i = 0; i < count; i++) {
        adjusted = clamp((double)(count - i) * p_values[order[i]], adjusted, 1);
        p_values[order[i]] = adjusted;
    }
    return GASURR_OK;
}
