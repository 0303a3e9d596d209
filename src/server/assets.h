// The files of web/, which are embedded in the program.
#pragma once

#include "server/response.h"

// The empty `name` gives index.html, whose links get the `token`. An unknown one gives a 404.
Response assets_find(const char *name, const char *token, Arena *arena);
