// The standard normal distribution. It is inline, since every candidate's score passes through it.
#pragma once

#include <math.h>

static inline double normal_log_pdf(double z) {
    return -z * z / 2 - log(2 * M_PI) / 2;
}

static inline double normal_pdf(double z) {
    return exp(normal_log_pdf(z));
}

static inline double normal_cdf(double z) {
    return erfc(-z * M_SQRT1_2) / 2;
}
