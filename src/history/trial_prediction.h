// What a surrogate predicted for a trial when evolution control selected it.
#pragma once

typedef struct {
    double generation_id;    // shared by the points of one generation; 0 if there is no prediction
    double value;            // of the first objective's output, in its own units
    double control_fraction; // of the generations, or of the offspring, that are evaluated
} TrialPrediction;
