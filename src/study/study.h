// Access to a study's config for files that do not need its struct.
#pragma once

#include "config/config.h"

#include <gasurr/study.h>

// Valid until the study is closed. gasurr_study_trials() decodes the stored trials with it.
const Config *study_get_config(const gasurr_study *study);
