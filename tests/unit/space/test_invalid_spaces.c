// Invalid spaces: each error gives its lines and its cause.
#include "support/space_fixture.h"

#include <string.h>

#define ABC THREE("") CONSTRAINTS // the first constraint is on line 6
#define METAL "- {name: metal, type: categorical, values: [Co, Ni]}\n"

// The space, the locations and the cause.
static const char *const INVALID_SPACES[][3] = {
    {ABC "- a + b >= 3", "config:6: found no point", "a + b >= 3"},
    {ABC "- a + b >= 1.5\n- c <= 0.5\n- a + b <= 1", "config:6: config:8: found no", "a + b <= 1"},
    {ABC "- a * b >= 0.3\n- mixture: {of: [a, b], total: 1}", "config:7: config:6: found",
     "mixture"},
    {ABC "- sqrt(a - 2) <= 1", "config:6: found no point", "sqrt"},
    {ABC "- min(0, sqrt(a - 2)) <= 1", "config:6: found no point", "min"},
    {ABC "- max(b, c, log(a - 2)) <= 1", "config:6: found no point", "max"},
    {ABC "- a < a", "config:6: found no point", "a < a"},
    {INTEGER("a", "99") INTEGER("b", "99") CONSTRAINTS "- 0.2 <= a - b <= 0.8",
     "config:5: found no", "0.8"},
    {METAL CONSTRAINTS "- forbid: {metal: Co}\n- forbid: {metal: Ni}",
     "config:4: config:5: ", "metal is Ni"},
    {THREE(", step: 0.3") CONSTRAINTS "- mixture: {of: [a, b, c], total: 1}",
     "config:6: ", "never reach"},
    {REAL("a", ", step: 0.3") REAL("b", ", step: 0.6") CONSTRAINTS
     "- mixture: {of: [a, b], total: 1}",
     "config:5: ", "steps"},
    {ABC "- mixture: {of: [a, b, c], total: 2.5, at_most: 2}", "config:6: ", "component count"},
    {ABC "- mixture: {of: [a, b, c], total: 1, at_least: 3, min_if_used: 0.4}",
     "config:6: ", "found no"},
    {ABC "- mixture: {of: [a, b, c], total: 1, at_least: 3, at_most: 2}",
     "config:6: ", "at least 3"},
    {ABC "- mixture: {of: [a, b, c], total: 1, min_if_used: 2}", "config:6: ", "min_if_used"},
    {ABC "- mixture: {of: [a], total: 1}", "config:6: ", "at least two"},
    {ABC "- mixture: {of: [a, b], total: 3}", "config:6: ", "between 0 and 2"},
    {ABC "- mixture: {of: [a, b], total: 1}\n- mixture: {of: [b, c], total: 1}",
     "config:7: ", "\"b\" is in two mixtures"},
    {METAL REAL("a", "") CONSTRAINTS "- mixture: {of: [a, metal], total: 1}",
     "config:5: ", "a real or"},
    {ABC "- {}", "config:6: ", "one inequality, mixture or forbid"},
    {ABC "- forbid: {a: {min: 2, max: 3}}", "config:6: ", "never between 2 and 3"},
    {ABC "- a + {b <= 1", "config:6: ", "expected a }"},
    {ABC "- a + Oven temp <= 1", "config:6: ", "goes in braces"},
    {ABC "- a % 2 <= 1", "config:6: ", "unexpected \"%\""},
    {REAL("a", ", step: 1e-18"), "config:2: ", "too fine"},
    {INTEGER("a", "2.5"), "config:2: ", "must be integers"},
    {ABC "- a + bb <= 1", "config:6: ", "did you mean \"b\""},
    {ABC "- a = 5", "config:6: ", "expected <="},
    {ABC "- a == b == c", "config:6: ", "or one =="},
    {ABC "- 0 <= a == b", "config:6: ", "or one =="},
    {ABC "- a * b == 3", "config:6: ", "found no point"},
    {INTEGER("a", "900") INTEGER("b", "900") CONSTRAINTS "- 2 * a + 4 * b == 1001",
     "config:5: ", "only discrete values"},
    {ABC "- (a = 5) <= 6", "config:6: ", "expected <="},
    {ABC "- 1,5 + a <= 2", "config:6: ", "decimal point"},
    {ABC "- (1,5) + a <= 2", "config:6: ", "decimal comma"},
    {ABC "- 2 a <= 1", "config:6: ", "missing *"},
    {ABC "- a + b", "config:6: ", "one or two of"},
    {ABC "- a <=", "config:6: ", "cannot be parsed"},
    {ABC "- 1 <= 2", "config:6: ", "no variable"},
    {ABC "- (a <= 1", "config:6: ", "expected a )"},
    {METAL CONSTRAINTS "- metal <= 1", "config:4: ", "use forbid"},
    {METAL CONSTRAINTS "- forbid: {metal: CO}", "config:4: ", "did you mean \"Co\""},
    {METAL CONSTRAINTS "- forbid: {}", "config:4: ", "at least one condition"},
    {METAL REAL("a", ", when: {metal: {min: 1}}"), "config:3: ", "has labels"},
    {INTEGER("n", "3") REAL("a", ", when: {n: 4}"), "config:3: ", "\"n\" is never 4"},
    {REAL("a", ", when: {b: 1}") REAL("b", ", when: {a: 1}"),
     "config:3: config:2: ", "b -> a -> b"},
    {REAL("a", ", when: {a: 1}"), "config:2: ", "cycle"},
    {REAL("a", ", per_batch: 2"), "config:2: ", "true or false"},
    {REAL("a", ", descriptors: a.csv"), "config:2: ", "only a categorical"},
    {ABC "- a <= b\nstart:\n- {a: 0, b: 1, c: 0}\n- {a: 1, b: 0, c: 0}",
     "config:9: ", "\"a <= b\""},
    {THREE("") "start:\n- {a: 0, b: 1}", "config:6: ", "\"c\" needs a value"},
    {THREE("") "start:\n- {a: 0, b: 1, c: 2}", "config:6: ", "\"c\" is never 2"},
};

START_TEST(test_space_error_gives_locations_and_cause) {
    CONFIG(config);
    gasurr_error error = {};
    const char *const *entry = INVALID_SPACES[_i];
    ck_assert_msg(parse_space(&config, entry[0], &error) == GASURR_INVALID, "accepted: %s",
                  entry[0]);
    ck_assert_msg(strstr(error.message, entry[1]) == error.message &&
                      strstr(error.message, entry[2]),
                  "expected %s and %s in: %s", entry[1], entry[2], error.message);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, test_space_error_gives_locations_and_cause, 0,
                        COUNT_OF(INVALID_SPACES));
}
