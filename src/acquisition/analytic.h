// Analytic acquisition functions of one normal posterior: log EI, log PI, UCB and the mean.
#pragma once

#include "base/options.h"

// A value, with its partial derivatives by the posterior's mean and standard deviation.
typedef struct {
    double value, d_mean, d_sd;
} AcquisitionValue;

constexpr size_t MAX_ACQUISITION_OPTIONS = 3;

typedef struct {
    const char *name;
    OptionSpec options[MAX_ACQUISITION_OPTIONS + 1]; // numeric
    // Higher is better, `sd` is above 0, and `parameters` holds the values of `options`.
    AcquisitionValue (*evaluate)(double mean, double sd, double best_f, const double *parameters);
    bool logarithmic;             // the value is a logarithm, and not in the objective's units
    bool is_expected_improvement; // which generalises to EHVI
    bool ignores_sd;
} AcquisitionType;

// A type with the values of its options.
typedef struct {
    const AcquisitionType *type;
    double parameters[MAX_ACQUISITION_OPTIONS];
} AnalyticAcquisition;

// Ends with a null `name`.
extern const AcquisitionType ACQUISITION_TYPES[];

// Takes the type from the option `acquisition`.
[[nodiscard]] gasurr_status analytic_acquisition_init(AnalyticAcquisition *acquisition,
                                                      const Options *options, gasurr_error *error);

static inline AcquisitionValue analytic_acquisition_evaluate(const AnalyticAcquisition *acquisition,
                                                             double mean, double sd,
                                                             double best_f) {
    return acquisition->type->evaluate(mean, sd, best_f, acquisition->parameters);
}

// The log probability that a normal value exceeds `bound`. It never underflows.
AcquisitionValue log_normal_sf(double mean, double sd, double bound);
