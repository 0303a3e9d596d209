// The candidate list against brute force, and through the optimiser's public functions.
#include "space/candidates.h"
#include "support/assertions.h"
#include "support/space_fixture.h"

#include <gasurr/optimizer.h>

#include <string.h>

constexpr size_t DIMENSION = 3;

// With `level_count` levels in each variable, many rows are equal.
static double *draw_rows(size_t count, double level_count, Random *random, Arena *arena) {
    double *points = NEW(arena, double, (count * DIMENSION));
    for (size_t i = 0; i < count * DIMENSION; i++) {
        points[i] = floor(pow(random_uniform(random), 3) * level_count) / level_count;
    }
    return points;
}

static void attach_list(Config *config, CandidateList *list, size_t count, const double *points) {
    double *copy = COPY(&config->arena, points, count * DIMENSION);
    assert_ok(candidates_init(list, &config->space, count, copy, &config->arena, nullptr));
    config->space.candidates = list;
}

static double compute_distance2(const double *a, const double *b) {
    return square(a[0] - b[0]) + square(a[1] - b[1]) + square(a[2] - b[2]);
}

START_TEST(test_list_keeps_first_of_equal_valid_rows) {
    constexpr size_t COUNT = 1500;
    CONFIG(config);
    load_space(&config, THREE("") CONSTRAINTS "- a + b <= 1.03");
    Random random = {_i};
    const double *points = draw_rows(COUNT, pow(2, 2 * _i), &random, &config.arena);
    CandidateList list;
    attach_list(&config, &list, COUNT, points);
    size_t valid_count = 0, distinct_count = 0;
    for (size_t i = 0; i < COUNT; i++) {
        const double *x = &points[i * DIMENSION];
        size_t first = 0, index = candidates_find(&config.space, x);
        while (compute_distance2(x, &points[first * DIMENSION]) > 0) {
            first++;
        }
        bool is_valid = x[0] + x[1] <= 1.03;
        ck_assert_uint_eq(index == SIZE_MAX ? SIZE_MAX : list.source_indices[index],
                          is_valid ? first : SIZE_MAX);
        valid_count += is_valid;
        distinct_count += is_valid && first == i;
    }
    ck_assert_uint_eq(list.row_count, distinct_count);
    ck_assert_uint_eq(list.invalid_count, COUNT - valid_count);
    ck_assert_uint_eq(list.duplicate_count, valid_count - distinct_count);
    ck_assert(!space_is_valid_point(&config.space, (double[]){0.1, 0.1, 0.1}));
}

START_TEST(test_repair_finds_nearest_row) {
    size_t count = _i ? 20'000 : 400;
    CONFIG(config);
    load_space(&config, THREE(""));
    Random random = {7};
    const double *points = draw_rows(count, 1e9, &random, &config.arena);
    CandidateList list;
    attach_list(&config, &list, count, points);
    for (size_t trial = 0; trial < 100; trial++) {
        const double *x = draw_rows(1, 1e9, &random, &config.arena);
        double repaired[] = {x[0], x[1], x[2]}, nearest2 = INFINITY;
        ck_assert(space_repair(&config.space, repaired));
        for (size_t i = 0; i < count; i++) {
            nearest2 = fmin(nearest2, compute_distance2(x, &points[i * DIMENSION]));
        }
        ck_assert_double_eq(compute_distance2(x, repaired), nearest2);
    }
}

static bool is_same_point(const void *user, const double *x) {
    return compute_distance2(user, x) == 0;
}

START_TEST(test_search_finds_only_accepted_row_far_away) {
    CONFIG(config);
    load_space(&config, THREE(""));
    double *points = draw_rows(5000, 1e9, &(Random){1}, &config.arena), x[DIMENSION] = {};
    points[0] = points[1] = points[2] = 1;
    CandidateList list;
    attach_list(&config, &list, 5000, points);
    NearestQuery query = {.accepts = is_same_point, .user = points};
    ck_assert(candidates_snap_point(&config.space, query, x));
    ck_assert(is_same_point(points, x));
    query.user = (double[]){2, 2, 2};
    ck_assert(!candidates_snap_point(&config.space, query, x));
}

static const gasurr_variable VARIABLES[] = {
    {.name = "a", .max = 1}, {.name = "b", .max = 1}, {.name = "c", .max = 1}};

static gasurr_optimizer *create_optimizer(size_t count, const double *points) {
    gasurr_problem problem = {.variable_count = DIMENSION,
                              .variables = VARIABLES,
                              .output_count = 1,
                              .outputs = &(gasurr_output){"y", .goal = GASURR_MINIMIZE},
                              .candidate_count = count,
                              .candidates = points};
    gasurr_optimizer *optimizer;
    assert_ok(gasurr_create(&problem, nullptr, &optimizer, nullptr));
    return optimizer;
}

START_TEST(test_set_candidates_replaces_list) {
    gasurr_optimizer *optimizer = create_optimizer(1, (double[]){0.1, 0.2, 0.3});
    const gasurr_trial *trial;
    gasurr_error error;
    ck_assert_int_eq(gasurr_set_candidates(optimizer, 1, (double[]){0, 2, 0}, &error),
                     GASURR_INVALID);
    ck_assert_ptr_nonnull(strstr(error.message, "\"b\" is never 2"));
    ck_assert_int_eq(gasurr_set_candidates(optimizer, 1, nullptr, &error), GASURR_INVALID);
    assert_ok(gasurr_ask(optimizer, &trial, nullptr));
    ck_assert_double_eq(trial->x[2], 0.3);
    assert_ok(gasurr_tell(optimizer, 0, &(double){1}, nullptr));
    ck_assert_int_eq(gasurr_ask(optimizer, &trial, nullptr), GASURR_EXHAUSTED);
    assert_ok(gasurr_set_candidates(optimizer, 1, (double[]){0.4, 0.5, 0.6}, nullptr));
    assert_ok(gasurr_ask(optimizer, &trial, nullptr));
    ck_assert_double_eq(trial->x[2], 0.6);
    ck_assert_uint_eq(gasurr_best(optimizer)->id, 0);
    gasurr_free(optimizer);
}

// The list is too long to score every row, and random search would need 50,000 evaluations.
START_TEST(test_search_finds_best_row_of_long_list) {
    SCRATCH(arena);
    const double *points = draw_rows(100'000, 1e9, &(Random){3}, &arena);
    const double optimum[] = {0.7, 0.4, 0.6};
    double minimum = INFINITY;
    for (size_t i = 0; i < 100'000; i++) {
        minimum = fmin(minimum, compute_distance2(&points[i * DIMENSION], optimum));
    }
    gasurr_optimizer *optimizer = create_optimizer(100'000, points);
    double y = INFINITY;
    for (size_t id = 0; y > minimum; id++) {
        const gasurr_trial *trial;
        ck_assert_uint_lt(id, 40);
        assert_ok(gasurr_ask(optimizer, &trial, nullptr));
        y = compute_distance2(trial->x, optimum);
        assert_ok(gasurr_tell(optimizer, id, &y, nullptr));
    }
    gasurr_free(optimizer);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, test_list_keeps_first_of_equal_valid_rows, 0, 6);
    tcase_add_loop_test(tests, test_repair_finds_nearest_row, 0, 2);
    tcase_add_test(tests, test_search_finds_only_accepted_row_far_away);
    tcase_add_test(tests, test_set_candidates_replaces_list);
    tcase_add_test(tests, test_search_finds_best_row_of_long_list);
}
