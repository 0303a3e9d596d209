#pragma once

#include <stddef.h>

// The line of the first %TAG, or 0 if there is none before the end or an error. libyaml's parser
// compares each with all before it, and copies its prefix for each use, so it must never be given
// one.
size_t config_find_tag_directive(const char *text, size_t size);
