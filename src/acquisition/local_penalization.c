// Local penalisation (González et al. 2016): keeps a batch away from pending points.
#include "acquisition/acquisition.h"

#include <math.h>

// At a pending point itself. The objective's whole range is 1.
constexpr double MAX_PENALTY = 100;

static void evaluate(const AcquisitionFunction *self, size_t count, const double *rows,
                     double *values, double *gradient) {
    const FeatureEncoding *encoding = &self->spec->search->history->encoding;
    const LocalPenalizers *penalizers = self->spec->penalizers;
    acquisition_evaluate(self->inner, count, rows, values, gradient);
    for (size_t i = 0; i < count; i++) {
        const double *row = &rows[i * encoding->feature_count];
        double sum = 0;
        for (size_t p = 0; p < penalizers->count; p++) {
            const double *center = penalizers->items[p].row;
            double radius2 = square(penalizers->items[p].radius);
            double depth = fmax(0, 1 - encoding_compute_distance2(encoding, row, center) / radius2);
            sum += depth;
            for (size_t c = 0; gradient && depth > 0 && c < encoding->numeric_feature_count; c++) {
                gradient[c] += MAX_PENALTY * 2 * (row[c] - center[c]) / radius2 *
                               encoding_get_distance_weight(encoding, c);
            }
        }
        values[i] -= MAX_PENALTY * sum;
    }
}

const AcquisitionWrapper LOCAL_PENALIZATION_WRAPPER = {.name = "local_penalization",
                                                       .evaluate = evaluate};
