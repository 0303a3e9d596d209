// The plugin of the tests: the square of the first variable, which fails at 13.
#include <gasurr/plugin.h>

static int fitness(const double *x, double *outputs, void *) {
    outputs[0] = x[0] * x[0];
    return x[0] == 13 ? 7 : 0;
}

#ifndef ABI
#define ABI GASURR_PLUGIN_ABI
#endif

const gasurr_plugin_info gasurr_plugin = {.abi = ABI, .fitness = fitness};
