// Output transforms, their inverses and their derivatives.
#include "base/number.h"
#include "support/assertions.h"
#include "surrogate/output_transform.h"

static OutputTransform transform;

static double apply_transform(const double *x) {
    return output_transform_apply(transform, *x);
}

// Model selection uses this derivative as the Jacobian, so a wrong one would favour a transform.
START_TEST(test_output_transform_derivative_matches_finite_differences) {
    double sorted[] = {-1, -0.9, -0.7, -0.4, -0.3, -0.2, -0.15, -0.1, -0.05, 0};
    transform = output_transform_fit(_i, sorted, COUNT_OF(sorted));
    for (size_t i = 0; i < COUNT_OF(sorted); i++) {
        double derivative = output_transform_differentiate(transform, sorted[i]);
        assert_near(output_transform_invert(transform, apply_transform(&sorted[i])), sorted[i],
                    1e-12);
        ck_assert_double_gt(derivative, 0);
        assert_gradient(apply_transform, 1, &sorted[i], &derivative);
    }
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, test_output_transform_derivative_matches_finite_differences,
                        TRANSFORM_NONE, TRANSFORM_LOG_STRONG + 1);
}
