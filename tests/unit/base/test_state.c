// Named state and its serialisation.
#include "base/state.h"
#include "support/assertions.h"

static double *get_values(StateStore *store, const char *name, size_t index, size_t count) {
    return state_get_values(state_get_child((State){.store = store}, name, index), count);
}

START_TEST(test_state_blocks_are_separate_and_start_at_zero) {
    SCRATCH(scratch);
    StateStore store = {.arena = &scratch};
    get_values(&store, "a", 0, 2)[1] = 7;
    ck_assert_double_eq(get_values(&store, "a", 1, 2)[1], 0);
    ck_assert_double_eq(get_values(&store, "b", 0, 2)[1], 0);
    ck_assert_double_eq(get_values(&store, "a", 0, 2)[1], 7);
    ck_assert_double_eq(get_values(&store, "a", 0, 3)[1], 0); // another size is another layout
}

START_TEST(test_state_survives_round_trip_and_rejects_any_change) {
    SCRATCH(scratch);
    StateStore source = {.arena = &scratch, .fingerprint = 5}, copy = source;
    get_values(&source, "a", 0, 2)[0] = NAN;
    get_values(&source, "empty", 0, 0);
    get_values(&source, "b", 3, 100)[99] = -0.25;
    size_t count;
    const double *serialized = state_serialize(&source, &count);
    double *values = COPY(&scratch, serialized, count);
    assert_ok(state_deserialize(&copy, values, count, nullptr));
    for (size_t i = 0; i < count; i++) {
        values[i] = 1e9;
        ck_assert_int_eq(state_deserialize(&copy, values, count, nullptr), GASURR_INVALID);
        values[i] = serialized[i];
    }
    ck_assert_double_nan(get_values(&copy, "a", 0, 2)[0]);
    ck_assert_double_eq(get_values(&copy, "b", 3, 100)[99], -0.25);
    StateStore other = {.arena = &scratch, .fingerprint = 6};
    ck_assert_int_eq(state_deserialize(&other, values, count, nullptr), GASURR_INVALID);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, test_state_blocks_are_separate_and_start_at_zero);
    tcase_add_test(tests, test_state_survives_round_trip_and_rejects_any_change);
}
