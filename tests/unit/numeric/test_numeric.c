// What we rely on in OpenBLAS and NLopt.
#include "numeric/blas.h"
#include "numeric/local_optimizer.h"
#include "support/optimizer_fixture.h"

#include <cblas.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

static void evaluate_with_host_threads(const double *x, double *outputs) {
    ck_assert_int_eq(openblas_get_num_threads(), 3);
    sphere(x, outputs);
}

static const char *const MODEL_BASED_STRATEGIES[] = {"auto", "bayes", "individual", "generation"};

START_TEST(test_blas_restores_host_thread_count) {
    openblas_set_num_threads(3);
    gasurr_optimizer *optimizer = create_optimizer(
        &SQUARE_PROBLEM,
        (gasurr_settings){.strategy = {.name = MODEL_BASED_STRATEGIES[_i], .population = 6}});
    run_evaluations(optimizer, evaluate_with_host_threads, 20);
    gasurr_free(optimizer);
}

static atomic_int holder_count, error_count;

static void *acquire_twice(void *) {
    SCRATCH(outer);
    SCRATCH(inner);
    error_count += blas_acquire(&outer, nullptr) != GASURR_OK;
    error_count += ++holder_count > 64;
    usleep(100'000);
    error_count += blas_acquire(&inner, nullptr) != GASURR_OK || openblas_get_num_threads() != 1;
    holder_count--;
    return nullptr;
}

START_TEST(test_blas_limits_concurrent_callers) {
    openblas_set_num_threads(2);
    pthread_t threads[200];
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        ck_assert_int_eq(pthread_create(&threads[i], nullptr, acquire_twice, nullptr), 0);
    }
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        pthread_join(threads[i], nullptr);
    }
    ck_assert_int_eq(error_count, 0);
    ck_assert_int_eq(openblas_get_num_threads(), 2);
}

// As `ulimit -v` does, but counted from what is mapped now, which under ASan is vast.
static void limit_address_space(size_t megabytes) {
    char pages[32] = "";
    FILE *file = fopen("/proc/self/statm", "r");
    ck_assert(file && fgets(pages, sizeof pages, file) && fclose(file) == 0);
    size_t bytes = strtoull(pages, nullptr, 10) * getpagesize() + (megabytes << 20);
    ck_assert_int_eq(setrlimit(RLIMIT_AS, &(struct rlimit){bytes, RLIM_INFINITY}), 0);
}

START_TEST(test_blas_fails_without_address_space) {
    SCRATCH(scratch);
    limit_address_space(60);
    ck_assert_int_eq(blas_acquire(&scratch, nullptr), GASURR_NO_MEMORY);
    limit_address_space(160);
    assert_ok(blas_acquire(&scratch, nullptr));
}

typedef enum {
    NO_DEFECT,
    NAN_VALUE,
    NAN_VALUE_IN_REGION,
    NAN_GRADIENT,
    INFINITE_GRADIENT,
    WRONG_GRADIENT,
    NAN_CONSTRAINT,
    NAN_CONSTRAINT_GRADIENT,
    INFEASIBLE_CONSTRAINT,
    DEFECT_COUNT
} Defect;

static Defect defect;
static size_t evaluation_count;
static double low[] = {0, 0}, high[] = {1, 1};

static void assert_within_bounds(const double *x) {
    for (size_t i = 0; i < 2; i++) {
        ck_assert_msg(x[i] >= low[i] && x[i] <= high[i], "x[%zu] is %g", i, x[i]);
    }
}

// Its maximum is at (0.3, 0.6).
static double evaluate_quadratic(void *, const double *x, double *gradient) {
    evaluation_count++;
    assert_within_bounds(x);
    gradient[0] = defect == NAN_GRADIENT        ? NAN
                  : defect == INFINITE_GRADIENT ? INFINITY
                                                : -2 * (x[0] - 0.3);
    gradient[1] = (defect == WRONG_GRADIENT ? 2 : -2) * (x[1] - 0.6);
    bool is_undefined = defect == NAN_VALUE || (defect == NAN_VALUE_IN_REGION && x[0] < 0.5);
    return is_undefined ? NAN : -square(distance_to_optimum(x));
}

static double evaluate_constraint(void *, size_t, const double *x, double *gradient) {
    assert_within_bounds(x);
    gradient[0] = defect == NAN_CONSTRAINT_GRADIENT ? NAN : 0;
    gradient[1] = 1;
    return defect == NAN_CONSTRAINT ? NAN : x[1] - (defect == INFEASIBLE_CONSTRAINT ? -1 : 0.5);
}

static void maximize_quadratic(double *x, size_t constraint_count, size_t max_evaluations) {
    evaluation_count = 0;
    assert_ok(local_optimizer_maximize(&(LocalProblem){2, low, high, evaluate_quadratic, nullptr,
                                                       max_evaluations, 1e-12, constraint_count,
                                                       evaluate_constraint, 0},
                                       x, nullptr));
    ck_assert_uint_le(evaluation_count, max_evaluations);
    assert_within_bounds(x);
}

START_TEST(test_local_optimizer_clamps_start_and_keeps_fixed_variables) {
    double x[] = {7, -3};
    maximize_quadratic(x, _i, 50);
    assert_near(x[0], 0.3, 1e-4);
    assert_near(x[1], _i ? 0.5 : 0.6, 1e-4);
    low[0] = high[0] = 0.9;
    x[1] = 0;
    maximize_quadratic(x, _i, 50);
    assert_near(x[1], _i ? 0.5 : 0.6, 1e-4);
}

START_TEST(test_local_optimizer_respects_limits_on_defective_functions) {
    defect = _i / 2;
    for (size_t max_evaluations = 1; max_evaluations < 100; max_evaluations *= 3) {
        double x[] = {1.5, 0.1};
        maximize_quadratic(x, _i % 2, max_evaluations);
        ck_assert(_i % 2 || distance_to_optimum(x) <= distance_to_optimum((double[]){1, 0.1}));
    }
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, test_blas_restores_host_thread_count, 0,
                        COUNT_OF(MODEL_BASED_STRATEGIES));
    tcase_add_test(tests, test_blas_limits_concurrent_callers);
    tcase_add_test(tests, test_blas_fails_without_address_space);
    tcase_add_loop_test(tests, test_local_optimizer_clamps_start_and_keeps_fixed_variables, 0, 2);
    tcase_add_loop_test(tests, test_local_optimizer_respects_limits_on_defective_functions, 0,
                        2 * DEFECT_COUNT);
}
