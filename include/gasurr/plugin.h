// An objective in a shared library, for `plugin: FILE.so`. The library defines:
//
//     const gasurr_plugin_info gasurr_plugin = {GASURR_PLUGIN_ABI, my_fitness, NULL};
//
// It needs only this header, and does not link with gasurr.
#pragma once

#include <gasurr/optimizer.h>

enum { GASURR_PLUGIN_ABI = 1 };

typedef struct {
    int abi;
    // Points and outputs follow the config's order. With several jobs, threads call it
    // concurrently.
    gasurr_fitness fitness;
    void *user; // passed to `fitness`
} gasurr_plugin_info;

#ifdef __cplusplus
GASURR_API const gasurr_plugin_info gasurr_plugin;
#else
extern GASURR_API const gasurr_plugin_info gasurr_plugin;
#endif
