// Axis ticks and text escaping.
#include "base/text_stream.h"
#include "report/plot/axis.h"
#include "report/plot/markup.h"
#include "support/suite.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void assert_ticks(Axis axis, size_t count, const char *const *texts) {
    Ticks ticks = axis_compute_ticks(&axis, 170, false);
    ck_assert_uint_eq(ticks.count, count);
    for (size_t i = 0; i < count; i++) {
        ck_assert_str_eq(ticks.texts[i].text, texts[i]);
    }
}

START_TEST(test_axis_ticks_are_round_numbers) {
    assert_ticks((Axis){.low = -0.23, .high = 0.31}, 6,
                 (const char *[]){"-0.2", "-0.1", "0", "0.1", "0.2", "0.3"});
    assert_ticks((Axis){.low = 0, .high = 2, .is_integer = true}, 3,
                 (const char *[]){"0", "1", "2"});
    assert_ticks((Axis){.low = 1e-4, .high = 0.2, .log = true}, 4,
                 (const char *[]){"0.0001", "0.001", "0.01", "0.1"});
}
END_TEST

START_TEST(test_axis_tick_labels_match_positions_at_any_scale) {
    Random random = random_create_stream(1, 0);
    for (size_t i = 0; i < 2000; i++) {
        double low = random_normal(&random) * pow(10, 400 * random_uniform(&random) - 200);
        Axis axis = {.low = low,
                     .high = low + fabs(low) * pow(10, 16 * random_uniform(&random) - 11)};
        axis.log = low > 0 && i % 2;
        axis = axis_pad(axis);
        Ticks ticks = axis_compute_ticks(&axis, 250, false);
        ck_assert_uint_ge(ticks.count, 2);
        for (size_t t = 0; t < ticks.count; t++) {
            double fraction = axis_normalize(&axis, strtod(ticks.texts[t].text, nullptr));
            ck_assert_double_eq_tol(fraction, axis_normalize(&axis, ticks.values[t]), 0.002);
            ck_assert(fraction > -0.002 && fraction < 1.002);
        }
    }
}
END_TEST

START_TEST(test_markup_truncation_keeps_both_ends_and_escapes) {
    SCRATCH(scratch);
    TextStream text;
    ck_assert_ptr_nonnull(text_stream_open(&text, &scratch));
    markup_write_truncated(text.file, "<é\x01ééééééééééééééééééééééééé&", 90);
    const char *markup = text_stream_close(&text);
    ck_assert_ptr_eq(strstr(markup, "&lt;é é"), markup);
    ck_assert_ptr_nonnull(strstr(markup, "é…é"));
    ck_assert_ptr_nonnull(strstr(markup, "é&amp;<title>&lt;é "));
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, test_axis_ticks_are_round_numbers);
    tcase_add_test(tests, test_axis_tick_labels_match_positions_at_any_scale);
    tcase_add_test(tests, test_markup_truncation_keeps_both_ends_and_escapes);
}
