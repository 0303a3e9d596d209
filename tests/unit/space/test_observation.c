// The tolerances for told points, and which points an encoding can represent.
#include "space/encoding.h"
#include "support/assertions.h"
#include "support/space_fixture.h"

#include <string.h>

#define X(keys) "- {name: x, " keys "}\n"
#define RANGE(min, max) X("type: real, min: " min ", max: " max)
#define LOG X("type: real, min: 1e-4, max: 1, scale: log")
#define MIXTURE(keys) CONSTRAINTS "- mixture: {of: [a, b, c], total: 1" keys "}\n"
#define MIXTURE_OF_SIX SIX("") CONSTRAINTS "- mixture: {of: [a, b, c, d, e, f], total: 1}\n"
#define INEQUALITY(text) THREE("") CONSTRAINTS "- " text "\n"

static const struct {
    const char *space;
    double x[6];
    const char *reason; // nullptr if it is admitted
} OBSERVATIONS[] = {
    {RANGE("0.5", "2.5"), {2.508}, nullptr},
    {RANGE("0.5", "2.5"), {2.525}, nullptr},
    {RANGE("0.5", "2.5"), {2.53}, "\"x\" is 2.53, above its max of 2.5"},
    {RANGE("0.5", "2.5"), {0.485}, nullptr},
    {RANGE("0.5", "2.5"), {0.47}, "\"x\" is 0.47, below its min of 0.5"},
    {RANGE("0.5", "100"), {0}, "below its min"},
    {RANGE("353", "373"), {374}, nullptr},
    {RANGE("353", "373"), {375}, "above its max"},
    {RANGE("0", "100"), {-0.01}, nullptr},
    {RANGE("0", "100"), {-0.5}, "below its min"},
    {RANGE("-80", "-20"), {-80.5}, nullptr},
    {RANGE("2.5", "2.5"), {2.508}, nullptr},
    {RANGE("2.5", "2.5"), {2.6}, "above its max"},
    {X("type: real, min: 0.5, max: 2.5, step: 0.001"), {2.508}, nullptr},
    {X("type: integer, min: 1, max: 1000"), {1001}, "above its max"},
    {X("type: ordinal, values: [90, 105, 120]"), {120.6}, nullptr},
    {LOG, {0.98e-4}, nullptr},
    {LOG, {0.9e-4}, "below its min"},
    {LOG, {0}, "below its min"},
    {THREE("") MIXTURE(""), {0.3333, 0.3333, 0.3333}, nullptr},
    {THREE("") MIXTURE(""), {0.33, 0.33, 0.33}, nullptr},
    {THREE("") MIXTURE(""), {0.33, 0.33, 0.32}, "sums to 0.98, but its total is 1"},
    {THREE("") MIXTURE(""), {1.004, 0, 0}, nullptr},
    {MIXTURE_OF_SIX, {0.17, 0.17, 0.17, 0.17, 0.17, 0.17}, nullptr},
    {MIXTURE_OF_SIX, {0.16, 0.16, 0.16, 0.16, 0.16, 0.16}, "sums to 0.96"},
    {MIXTURE_OF_SIX, {0.51, 0.51}, "sums to 1.02"},
    {THREE("") MIXTURE(", min_if_used: 0.05"), {0.049, 0.951, 0}, nullptr},
    {THREE("") MIXTURE(", min_if_used: 0.05"), {0.04, 0.96, 0}, "below the min_if_used of 0.05"},
    {THREE("") MIXTURE(", at_most: 2"), {0.5, 0.4996, 0.0004}, nullptr},
    {THREE("") MIXTURE(", at_most: 2"), {0.5, 0.49, 0.01}, "3 components, but at_most is 2"},
    {THREE("") MIXTURE(", at_least: 2"), {1, 0, 0}, "1 component, but at_least is 2"},
    {THREE(", step: 0.1") MIXTURE(", at_most: 2"), {0.09, 0.91, 0}, nullptr},
    {INEQUALITY("a + b <= 1"), {0.503, 0.502}, nullptr},
    {INEQUALITY("a + b <= 1"), {0.51, 0.51}, "violates the constraint \"a + b <= 1\""},
    {INEQUALITY("a / b >= 2"), {0.667, 0.336}, nullptr},
    {INEQUALITY("a / b >= 2"), {0.65, 0.35}, "violates"},
    {INEQUALITY("sqrt(a - 0.5) <= 1"), {0.2}, "violates"},
    {INEQUALITY("(a > 0.5) + (b > 0.5) <= 1"), {0.6, 0.6}, "violates"},
    {INEQUALITY("a < b"), {0.5, 0.5}, "violates"},
    {INEQUALITY("forbid: {a: {min: 0.5}}"), {0.5}, "violates"},
    {INTEGER("a", "200") INTEGER("b", "200") CONSTRAINTS "- a + b <= 200\n",
     {101, 100},
     "violates"},
};

static bool can_encode_alone(Config *config, const double *x) {
    FeatureEncoding encoding;
    ck_assert(encoding_init(&encoding, &config->space, &config->arena, nullptr) == GASURR_OK);
    return encoding_can_encode_point(&encoding, &config->space, x);
}

START_TEST(test_observation_tolerates_only_small_errors) {
    CONFIG(config);
    load_space(&config, OBSERVATIONS[_i].space);
    const double *x = OBSERVATIONS[_i].x;
    const char *reason = OBSERVATIONS[_i].reason;
    gasurr_error error = {};
    gasurr_status status = space_check_observation(&config.space, x, &error);
    ck_assert_msg(status == (reason ? GASURR_INVALID : GASURR_OK), "%s", error.message);
    ck_assert_msg(!reason || strstr(error.message, reason), "%s", error.message);
    ck_assert(reason || can_encode_alone(&config, x));
    ck_assert(!space_is_valid_point(&config.space, x)); // so it is never proposed
}

static const struct {
    const char *space;
    double x;
    bool is_encodable;
} VALUES[] = {
    {LOG, 0, false},
    {LOG, -3, false},
    {LOG, 1e-9, true},
    {LOG, 1e-300, false},
    {RANGE("0", "1"), 10, true},
    {RANGE("0", "1"), -10, true},
    {RANGE("0", "1"), 999, false},
    {RANGE("0", "1"), -1e308, false},
    {RANGE("5", "5"), 5, true},
    {RANGE("5", "5"), 6, false},
    {X("type: ordinal, values: [1, 2, 4]"), 8, true},
    {X("type: ordinal, values: [1, 2, 4]"), 800, false},
    {X("type: ordinal, values: [4]"), 8, false},
};

START_TEST(test_encoding_excludes_values_without_a_coordinate) {
    CONFIG(config);
    load_space(&config, VALUES[_i].space);
    ck_assert(can_encode_alone(&config, &VALUES[_i].x) == VALUES[_i].is_encodable);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, test_observation_tolerates_only_small_errors, 0,
                        COUNT_OF(OBSERVATIONS));
    tcase_add_loop_test(tests, test_encoding_excludes_values_without_a_coordinate, 0,
                        COUNT_OF(VALUES));
}
