#pragma once

#include <stddef.h>

// JSON writes a character past U+FFFF as a pair of escapes, which libyaml refuses. This rewrites
// each as one shorter escape, in place, and returns the new size.
size_t config_join_surrogate_pairs(char *text, size_t size);
