// A permutation in a point. It takes one double, like any variable: a code for the whole order.
// Equal orders have equal codes. Up to GASURR_MAX_RANKED_ITEMS items, the code is the order's
// lexicographic rank, from 0. With more it is the key of a table in the process, so give another
// process the order and not the code. Any thread may call these functions.
#pragma once

#include <gasurr/problem.h>
#include <gasurr/status.h>

#include <stddef.h>

enum { GASURR_MAX_PERMUTATION_ITEMS = 100, GASURR_MAX_RANKED_ITEMS = 15 };

// `order` has `count` entries: order[k] is the index in the variable's `labels` of the kth item.
GASURR_API gasurr_status gasurr_permutation_encode(size_t count, const size_t *order, double *code,
                                                   gasurr_error *error);
GASURR_API gasurr_status gasurr_permutation_decode(size_t count, double code, size_t *order,
                                                   gasurr_error *error);

// The labels as a sheet's cell has them. The text lasts until the process ends. It is empty if
// `code` is invalid, or if memory ran out.
GASURR_API const char *gasurr_permutation_format(const gasurr_variable *variable, double code);
