#include "acquisition/analytic.h"

#include "base/names.h"
#include "base/number.h"
#include "numeric/normal.h"

#include <math.h>

// Below this z, the normal's tail comes from its asymptotic series, whose error there is 1e-9.
constexpr double ASYMPTOTIC_Z = -25;

// (pdf + z * cdf) / pdf, for z below ASYMPTOTIC_Z.
static double compute_tail_improvement(double z) {
    double w = 1 / (z * z);
    return w * (1 - 3 * w * (1 - 5 * w * (1 - 7 * w)));
}

// cdf / pdf, for z below ASYMPTOTIC_Z.
static double compute_mills_ratio(double z) {
    return (compute_tail_improvement(z) - 1) / z;
}

static double compute_z_score(double mean, double sd, double bound) {
    return clamp((mean - bound) / sd, -1e100, 1e100);
}

AcquisitionValue log_normal_sf(double mean, double sd, double bound) {
    double z = compute_z_score(mean, sd, bound);
    bool is_central = z > ASYMPTOTIC_Z;
    double value =
        is_central ? log(normal_cdf(z)) : normal_log_pdf(z) + log(compute_mills_ratio(z));
    double d_z = is_central ? exp(normal_log_pdf(z) - value) : 1 / compute_mills_ratio(z);
    return (AcquisitionValue){value, d_z / sd, -d_z * z / sd};
}

static AcquisitionValue evaluate_mean(double mean, double, double, const double *) {
    return (AcquisitionValue){mean, 1, 0};
}

// Log probability of improvement.
static AcquisitionValue evaluate_log_pi(double mean, double sd, double best_f, const double *) {
    return log_normal_sf(mean, sd, best_f);
}

// Log expected improvement (log EI; Ament et al. 2023). EI itself underflows to 0 over most of the
// space, which leaves its optimiser no gradient.
static AcquisitionValue evaluate_log_ei(double mean, double sd, double best_f, const double *) {
    double z = compute_z_score(mean, sd, best_f);
    if (z <= ASYMPTOTIC_Z) {
        double ratio = compute_tail_improvement(z);
        return (AcquisitionValue){log(sd) + normal_log_pdf(z) + log(ratio),
                                  compute_mills_ratio(z) / ratio / sd, 1 / ratio / sd};
    }
    double pdf = normal_pdf(z), cdf = normal_cdf(z);
    double improvement = sd * (pdf + z * cdf);
    return (AcquisitionValue){log(improvement), cdf / improvement, pdf / improvement};
}

// Upper confidence bound.
static AcquisitionValue evaluate_ucb(double mean, double sd, double, const double *kappa) {
    return (AcquisitionValue){mean + *kappa * sd, 1, *kappa};
}

const AcquisitionType ACQUISITION_TYPES[] = {
    {.name = "mean", .evaluate = evaluate_mean, .ignores_sd = true},
    {.name = "pi", .evaluate = evaluate_log_pi, .logarithmic = true},
    {.name = "ei",
     .evaluate = evaluate_log_ei,
     .logarithmic = true,
     .is_expected_improvement = true},
    {.name = "ucb",
     .evaluate = evaluate_ucb,
     .options = {{"kappa", OPTION_REAL, .min = 0, .max = 100, .default_value = "2"}}},
    {},
};

gasurr_status analytic_acquisition_init(AnalyticAcquisition *acquisition, const Options *options,
                                        gasurr_error *error) {
    const char *names[COUNT_OF(ACQUISITION_TYPES) - 1];
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        names[i] = ACQUISITION_TYPES[i].name;
    }
    size_t index;
    TRY(names_find("acquisition", names, COUNT_OF(names), options_get_text(options, "acquisition"),
                   &index, error));
    *acquisition = (AnalyticAcquisition){.type = &ACQUISITION_TYPES[index]};
    for (size_t i = 0; acquisition->type->options[i].name; i++) {
        acquisition->parameters[i] =
            options_get_real(options, acquisition->type->options[i].name, 0);
    }
    return GASURR_OK;
}
