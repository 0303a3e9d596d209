// Samples a mixture by stick breaking, which is uniform unless a max is active, and then by Gibbs
// steps on pairs of components, which correct for the bounds.
#include "space/mixture.h"

#include <math.h>

constexpr size_t GIBBS_STEPS_PER_COMPONENT = 4;

// To weight supports of different sizes, a continuous component counts in steps of this fraction of
// the total.
constexpr double NOMINAL_STEP_FRACTION = 0.01;

static double get_nominal_step(const Mixture *mixture, const Variable *component) {
    return component->step > 0 ? component->step : NOMINAL_STEP_FRACTION * mixture->total;
}

static bool is_valid_amount(const Mixture *mixture, const Variable *variables, size_t component,
                            double amount) {
    double tolerance = mixture_get_tolerance(mixture) * 1e-3;
    return fabs(variable_snap(&variables[component], amount) - amount) <= tolerance &&
           (!mixture->is_sparse || amount == 0 ||
            amount >= mixture->min_nonzero[component] - tolerance);
}

// The bounds of `a` when `a` and `b` are both used and add up to `sum`.
static Interval get_split_bounds(const Mixture *mixture, const Variable *variables, size_t a,
                                 size_t b, double sum) {
    double min_a = variables[a].min, min_b = variables[b].min;
    if (mixture->is_sparse) {
        min_a = fmax(min_a, mixture->min_nonzero[a]);
        min_b = fmax(min_b, mixture->min_nonzero[b]);
    }
    return (Interval){fmax(min_a, sum - variables[b].max), fmin(variables[a].max, sum - min_b)};
}

// Whether one component gets the whole sum. If so, `*amount` is the value of `a`.
static bool draw_unsplit(const Mixture *mixture, const Variable *variables, size_t a, size_t b,
                         Random *random, const double *x, double *amount) {
    double sum = x[a] + x[b];
    size_t other_used_count = mixture_count_used(mixture, x) - (x[a] > 0) - (x[b] > 0);
    Interval range = get_split_bounds(mixture, variables, a, b, sum);
    double split_count = (range.high - range.low) / get_nominal_step(mixture, &variables[a]) + 1;
    split_count =
        other_used_count + 2 <= mixture->max_used && split_count > 1 - 1e-6 ? split_count : 0;
    double draw = random_uniform(random) * (split_count + 2);
    *amount = other_used_count + 1 < mixture->min_used ? x[a] : draw < 1 ? 0 : sum;
    return draw < 2;
}

void mixture_resample_pair(const Mixture *mixture, const Variable *variables, size_t a, size_t b,
                           Random *random, double *x) {
    if (mixture->has_mixed_steps && variables[b].step > variables[a].step) {
        size_t coarser = b;
        b = a;
        a = coarser;
    }
    double sum = x[a] + x[b];
    if (a == b || (mixture->is_sparse && sum == 0)) {
        return;
    }
    double amount;
    if (!mixture->is_sparse || !draw_unsplit(mixture, variables, a, b, random, x, &amount)) {
        Interval range = get_split_bounds(mixture, variables, a, b, sum);
        double half_step = variables[a].step / 2;
        amount = range.low - half_step +
                 random_uniform(random) * (range.high - range.low + 2 * half_step);
        amount = variable_snap(&variables[a], clamp(amount, range.low, range.high));
    }
    if (mixture_is_simple(mixture) || (is_valid_amount(mixture, variables, a, amount) &&
                                       is_valid_amount(mixture, variables, b, sum - amount))) {
        x[a] = variable_snap(&variables[a], amount);
        x[b] = variable_snap(&variables[b], sum - x[a]);
    }
}

static double compute_log_binomial(double n, double k) {
    int sign;
    return lgamma_r(n + 1, &sign) - lgamma_r(k + 1, &sign) - lgamma_r(n - k + 1, &sign);
}

// In proportion to the number of compositions of each size, as if all components were alike.
static size_t draw_support_size(const Mixture *mixture, const Variable *variables, Random *random) {
    double step = 0, mean_min = 0;
    for (size_t i = 0; i < mixture->component_count; i++) {
        step += get_nominal_step(mixture, &variables[mixture->components[i]]) /
                mixture->component_count;
        mean_min += mixture->min_nonzero[mixture->components[i]] / mixture->component_count;
    }
    size_t chosen = max_size(mixture->min_used, 1);
    double max_key = -INFINITY;
    for (size_t k = chosen; k <= mixture->max_used && k * mean_min <= mixture->total * (1 + 1e-9);
         k++) {
        double free_steps = fmax(mixture->total - k * mean_min, 0) / step;
        double gumbel = -log(-log(random_uniform(random)));
        double key = compute_log_binomial(mixture->component_count, k) +
                     compute_log_binomial(free_steps + k - 1, k - 1) + gumbel;
        chosen = key > max_key ? k : chosen;
        max_key = fmax(max_key, key);
    }
    return chosen;
}

// Sets each component of a random support to its minimum, and returns their count.
static size_t draw_support(const Mixture *mixture, const Variable *variables, Random *random,
                           double *x) {
    for (size_t i = 0; i < mixture->component_count; i++) {
        x[mixture->components[i]] = variables[mixture->components[i]].min;
    }
    if (!mixture->is_sparse) {
        return mixture->component_count;
    }
    size_t support_size = draw_support_size(mixture, variables, random);
    for (size_t used_count = mixture_count_used(mixture, x); used_count < support_size;
         used_count++) {
        size_t component = mixture_pick_component(mixture, x, false, SIZE_MAX, random);
        x[component] = fmax(mixture->min_nonzero[component], mixture_get_tolerance(mixture));
    }
    return mixture_count_used(mixture, x);
}

void mixture_sample(const Mixture *mixture, const Variable *variables, Random *random, double *x) {
    size_t remaining_count = draw_support(mixture, variables, random, x);
    double stick_length = mixture_compute_sum_residual(mixture, x);
    for (size_t i = 0; i < mixture->component_count; i++) {
        size_t component = mixture->components[i];
        if (!mixture->is_sparse || x[component] > 0) {
            double next_length = --remaining_count ? stick_length * pow(random_uniform(random),
                                                                        1 / (double)remaining_count)
                                                   : 0;
            x[component] =
                variable_snap(&variables[component], x[component] + stick_length - next_length);
            stick_length = next_length;
        }
    }
    mixture_repair(mixture, variables, x);
    for (size_t i = 0; i < GIBBS_STEPS_PER_COMPONENT * mixture->component_count; i++) {
        size_t a = mixture->components[random_index(random, mixture->component_count)];
        size_t b = mixture->components[random_index(random, mixture->component_count)];
        mixture_resample_pair(mixture, variables, a, b, random, x);
    }
    mixture_repair(mixture, variables, x);
}
