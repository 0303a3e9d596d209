// Force-included in the scalar build, to disable function multiversioning.
#pragma once

#include "numeric/vector.h"

#undef VECTORIZED
#define VECTORIZED
