#include "acquisition/optimize/problem.h"

#include "model/output_model.h"

#include <math.h>
#include <string.h>

void acquisition_problem_score(void *user, size_t count, const double *points, double *scores) {
    const AcquisitionProblem *problem = user;
    size_t dimension = problem->space->variable_count;
    for (size_t first = 0; first < count; first += MAX_BATCH_ROWS) {
        size_t size = min_size(MAX_BATCH_ROWS, count - first);
        encoding_encode_points(problem->encoding, problem->space, size, &points[first * dimension],
                               problem->row_buffer);
        acquisition_evaluate(problem->function, size, problem->row_buffer, &scores[first], nullptr);
    }
    for (size_t i = 0; i < count; i++) {
        scores[i] =
            problem->is_admissible(problem->user, &points[i * dimension]) ? scores[i] : -INFINITY;
    }
}

void acquisition_problem_update_best(AcquisitionProblem *problem, const double *x,
                                     Candidate *best) {
    double score;
    acquisition_problem_score(problem, 1, x, &score);
    if (score > best->score) {
        best->score = score;
        memcpy(best->x, x, problem->space->variable_count * sizeof *x);
    }
}
