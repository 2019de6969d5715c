// Keeps the lengths of scalable vectors at what the case asks for.
#pragma once

#include "protocol/lengths.h"

#include <stdbool.h>

// Call it once, before the rest. SME is tried out only if `tests_sme`.
tw_vector_survey tw_survey_vectors(bool tests_sme);
// tw_cpu_features, as the survey found them.
extern uint32_t tw_surveyed_features;
static inline uint32_t tw_runner_features(void) {
    return tw_surveyed_features;
}

// Switches this thread, and other threads when they next restore them. False if the CPU cannot.
bool tw_use_lengths(const tw_length lengths[TW_VECTOR_MODES]);
// Returns whether this thread had others.
bool tw_restore_lengths(void);
