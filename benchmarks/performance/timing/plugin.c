// kiln.h as a plugin objective. It is built once for each value of VARIABLES.
#include "kiln.h"

#include <gasurr/plugin.h>

static int evaluate(const double *x, double *outputs, void *) {
    evaluate_kiln(VARIABLES, x, outputs);
    return 0;
}

const gasurr_plugin_info gasurr_plugin = {GASURR_PLUGIN_ABI, evaluate, nullptr};
