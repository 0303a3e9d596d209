// Detection of typing errors, and their effect on the search.
#include "base/random.h"
#include "model/marginal_density.h"
#include "model/typing_errors.h"
#include "support/optimizer_fixture.h"

#include <float.h>

enum { YIELD, WASTE, STRESS, OUTPUT_COUNT };
constexpr size_t MAX_ROW_COUNT = 300;
constexpr size_t MISTYPED_ROW = 5;

static const gasurr_output OUTPUTS[] = {{.name = "yield", .goal = GASURR_MAXIMIZE},
                                        {.name = "waste", .goal = GASURR_MINIMIZE},
                                        {.name = "stress", .has_max = true, .max = 60}};

typedef struct {
    size_t row_count;
    double x[MAX_ROW_COUNT + 1][2], outputs[MAX_ROW_COUNT + 1][OUTPUT_COUNT];
} Sheet;

// With one decimal. The row MISTYPED_ROW is far from the optimum, and has a yield of 43.3.
static Sheet generate_sheet(size_t row_count, uint64_t seed, double noise_sd) {
    Sheet sheet = {.row_count = row_count};
    Random random = random_create_stream(seed, 0);
    for (size_t row = 0; row < row_count; row++) {
        double *x = sheet.x[row];
        x[0] = row == MISTYPED_ROW ? 0.85 : random_uniform(&random);
        x[1] = row == MISTYPED_ROW ? 0.2 : random_uniform(&random);
        double values[] = {80 - 54 * distance_to_optimum(x), 20 + 40 * x[0] + 7 * x[1],
                           15 + 70 * x[1]};
        for (size_t i = 0; i < OUTPUT_COUNT; i++) {
            double noise = row == MISTYPED_ROW ? 0 : noise_sd * random_normal(&random);
            sheet.outputs[row][i] = round(10 * (values[i] + noise)) / 10;
        }
    }
    return sheet;
}

static gasurr_optimizer *load_sheet(const Sheet *sheet, size_t output_count,
                                    gasurr_settings settings) {
    gasurr_problem problem = SQUARE_PROBLEM;
    problem.output_count = output_count;
    problem.outputs = OUTPUTS;
    gasurr_optimizer *optimizer = create_optimizer(&problem, settings);
    for (size_t row = 0; row < sheet->row_count; row++) {
        add_result(optimizer, sheet->x[row], sheet->outputs[row]);
    }
    return optimizer;
}

// The trials of the result are dangling, so `rows` receives their ids.
static gasurr_outliers find_outliers(const Sheet *sheet, gasurr_source source, size_t *rows) {
    gasurr_optimizer *optimizer =
        load_sheet(sheet, OUTPUT_COUNT, (gasurr_settings){.source = source});
    gasurr_outliers outliers;
    assert_ok(gasurr_find_outliers(optimizer, &outliers, nullptr));
    for (size_t i = 0; rows && i < outliers.count; i++) {
        rows[i] = outliers.items[i].trial->id;
    }
    gasurr_free(optimizer);
    return outliers;
}

static size_t count_outliers(const Sheet *sheet) {
    return find_outliers(sheet, GASURR_SOURCE_MANUAL, nullptr).count;
}

static const struct {
    size_t output;
    double typed, meant;
} ERRORS[] = {{YIELD, 433, 43.3},   {YIELD, 4330, 43.3},   {YIELD, 43'300, 43.3},
              {YIELD, -43.3, 43.3}, {YIELD, 443.3, 43.3},  {WASTE, 5.54, 55.4},
              {WASTE, 554, 55.4},   {WASTE, 0.0554, 55.4}, {STRESS, 290, 29}};

START_TEST(test_error_is_found_with_its_correction) {
    static const size_t ROW_COUNTS[] = {12, 30, 300};
    for (size_t i = 0; i < COUNT_OF(ROW_COUNTS); i++) {
        Sheet sheet = generate_sheet(ROW_COUNTS[i], _i, 0.3);
        ck_assert_double_eq(sheet.outputs[MISTYPED_ROW][ERRORS[_i].output], ERRORS[_i].meant);
        sheet.outputs[MISTYPED_ROW][ERRORS[_i].output] = ERRORS[_i].typed;
        size_t rows[GASURR_MAX_OUTLIERS];
        gasurr_outliers outliers = find_outliers(&sheet, GASURR_SOURCE_MANUAL, rows);
        ck_assert_uint_eq(outliers.count, 1);
        ck_assert_uint_eq(rows[0], MISTYPED_ROW);
        ck_assert_uint_eq(outliers.items[0].output, ERRORS[_i].output);
        assert_near(outliers.items[0].correction, ERRORS[_i].meant, 0.03);
        ck_assert_uint_eq(find_outliers(&sheet, GASURR_SOURCE_PROGRAM, nullptr).count, 0);
    }
}

START_TEST(test_errors_do_not_mask_each_other) {
    Sheet sheet = generate_sheet(30, 1, 0.3);
    sheet.outputs[3][YIELD] *= 10;
    sheet.outputs[MISTYPED_ROW][YIELD] *= 10;
    sheet.outputs[20][YIELD] *= -1;
    size_t rows[GASURR_MAX_OUTLIERS];
    ck_assert_uint_eq(find_outliers(&sheet, GASURR_SOURCE_MANUAL, rows).count, 3);
    ck_assert(rows[0] == 3 && rows[1] == MISTYPED_ROW && rows[2] == 20);
}

// The mistyped value is within the range of its column, and makes an infeasible trial the best.
START_TEST(test_error_in_a_constraint_of_the_best_trial_is_found) {
    Sheet sheet = generate_sheet(40, 2, 0.3);
    for (size_t row = 0; row < sheet.row_count; row++) {
        sheet.outputs[row][WASTE] = 1;
        sheet.outputs[row][STRESS] = round(1150 * sheet.x[row][1]) / 10;
    }
    sheet.x[MISTYPED_ROW][0] = 0.3;
    sheet.x[MISTYPED_ROW][1] = 0.61;
    sheet.outputs[MISTYPED_ROW][YIELD] = 79.5;
    sheet.outputs[MISTYPED_ROW][STRESS] = 7.02;
    sheet.x[0][1] = sheet.outputs[0][STRESS] = 0;
    gasurr_outliers outliers = find_outliers(&sheet, GASURR_SOURCE_MANUAL, nullptr);
    ck_assert_uint_eq(outliers.count, 1);
    ck_assert(outliers.items[0].output == STRESS && outliers.items[0].correction == 70.2);
}

START_TEST(test_only_an_agreeing_replicate_clears_a_value) {
    Sheet sheet = generate_sheet(31, 3, 0.3);
    sheet.outputs[MISTYPED_ROW][YIELD] = 433;
    memcpy(sheet.x[30], sheet.x[MISTYPED_ROW], sizeof sheet.x[30]);
    memcpy(sheet.outputs[30], sheet.outputs[MISTYPED_ROW], sizeof sheet.outputs[30]);
    sheet.outputs[30][YIELD] = 418;
    ck_assert_uint_eq(count_outliers(&sheet), 0);
    sheet.outputs[30][YIELD] = 44.1;
    ck_assert_uint_eq(count_outliers(&sheet), 1);
}

START_TEST(test_clean_sheets_and_narrow_peaks_raise_no_alarm) {
    size_t alarm_count = 0;
    for (uint64_t seed = 0; seed < 60; seed++) {
        Sheet sheet = generate_sheet(12 + seed, seed, (double)(seed % 4));
        sheet.outputs[0][YIELD] = seed % 2 ? 100.3 + (double)seed : sheet.outputs[0][YIELD];
        alarm_count += count_outliers(&sheet) > 0;
    }
    ck_assert_uint_le(alarm_count, 1);
}

START_TEST(test_convergence_to_zero_raises_no_alarm) {
    for (uint64_t seed = 0; seed < 10; seed++) {
        Sheet sheet = generate_sheet(36, seed, 0);
        Random random = random_create_stream(seed, 1);
        for (size_t row = 0; row < sheet.row_count; row++) {
            double *x = sheet.x[row];
            double shrinkage = row < 26 ? 1 : pow(10, -1 - 6 * random_uniform(&random));
            x[0] = 0.3 + (x[0] - 0.3) * shrinkage;
            x[1] = 0.6 + (x[1] - 0.6) * shrinkage;
            sphere(x, &sheet.outputs[row][WASTE]);
            sheet.outputs[row][YIELD] = sheet.outputs[row][STRESS] = 1;
        }
        ck_assert_uint_eq(count_outliers(&sheet), 0);
    }
}

START_TEST(test_extreme_magnitudes_give_finite_corrections) {
    static const double VALUES[] = {0, DBL_MAX, -DBL_MAX, DBL_TRUE_MIN, 1e300, 1e-300};
    for (size_t i = 0; i < COUNT_OF(VALUES) * COUNT_OF(VALUES); i++) {
        Sheet sheet = generate_sheet(12, i, 0.3);
        sheet.outputs[0][YIELD] = VALUES[i % COUNT_OF(VALUES)];
        sheet.outputs[1][YIELD] = VALUES[i / COUNT_OF(VALUES)];
        gasurr_outliers outliers = find_outliers(&sheet, GASURR_SOURCE_MANUAL, nullptr);
        for (size_t j = 0; j < outliers.count; j++) {
            ck_assert(isfinite(outliers.items[j].correction));
        }
    }
}

static const char *const STRATEGIES[] = {"auto", "bayes", "ga", "individual", "generation"};

// The proposals do not depend on the suspected value, whether it is the best or the worst.
START_TEST(test_suspected_value_does_not_steer_the_search) {
    const gasurr_trial *trials[2][4];
    gasurr_optimizer *optimizers[2];
    for (size_t i = 0; i < 2; i++) {
        Sheet sheet = generate_sheet(30, 4, 0.3);
        sheet.outputs[MISTYPED_ROW][YIELD] = i ? -43.3 : 433;
        gasurr_settings settings = {
            .strategy = {.name = STRATEGIES[_i], .population = _i < 2 ? 0 : 10},
            .source = GASURR_SOURCE_MANUAL};
        optimizers[i] = load_sheet(&sheet, 1, settings);
        assert_ok(gasurr_ask_batch(optimizers[i], 4, trials[i], &(size_t){0}, nullptr));
    }
    ck_assert_uint_eq(gasurr_best(optimizers[0])->id, MISTYPED_ROW);
    for (size_t i = 0; i < 4; i++) {
        ck_assert_mem_eq(trials[0][i]->x, trials[1][i]->x, 2 * sizeof(double));
    }
    gasurr_free(optimizers[0]);
    gasurr_free(optimizers[1]);
}

START_TEST(test_rounding_weight_is_the_width_of_the_last_digit) {
    Rounding decimals = rounding_estimate(5, (double[]){0.4, 7.1, 12, 43.3, 79.6});
    assert_near(rounding_get_weight(decimals, 433), 0.1, 1e-12);
    Rounding significant = rounding_estimate(5, (double[]){0.412, 7.13, 12, 43.3, 796});
    assert_near(rounding_get_weight(significant, 433), 1, 1e-12);
    assert_near(rounding_get_weight(significant, 4.33), 0.01, 1e-12);
}

START_TEST(test_marginal_density_of_even_spacings_is_uniform) {
    double sorted[19];
    for (size_t i = 0; i < COUNT_OF(sorted); i++) {
        sorted[i] = 5 * (double)(i + 1);
    }
    assert_near(marginal_compute_density(19, sorted, 43.3), 0.01, 1e-12);
    double tail_probability = 0;
    for (size_t i = 0; i < 2000; i++) {
        tail_probability += marginal_compute_density(19, sorted, 95.25 + 0.5 * (double)i) * 0.5;
    }
    assert_near(tail_probability, 1.0 / 20, 1e-4);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, test_error_is_found_with_its_correction, 0, COUNT_OF(ERRORS));
    tcase_add_test(tests, test_errors_do_not_mask_each_other);
    tcase_add_test(tests, test_error_in_a_constraint_of_the_best_trial_is_found);
    tcase_add_test(tests, test_only_an_agreeing_replicate_clears_a_value);
    tcase_add_test(tests, test_clean_sheets_and_narrow_peaks_raise_no_alarm);
    tcase_add_test(tests, test_convergence_to_zero_raises_no_alarm);
    tcase_add_test(tests, test_extreme_magnitudes_give_finite_corrections);
    tcase_add_loop_test(tests, test_suspected_value_does_not_steer_the_search, 0,
                        COUNT_OF(STRATEGIES));
    tcase_add_test(tests, test_rounding_weight_is_the_width_of_the_last_digit);
    tcase_add_test(tests, test_marginal_density_of_even_spacings_is_uniform);
}
