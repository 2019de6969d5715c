// Compares results with those that an earlier `bench --json` saved. See docs/bench.md.
#pragma once

#include "base/json.h"

// The saved results; null on failure.
json_t *tw_load_baseline(const char *path, tw_error *error);

// If the baseline measured the result's case, adds `change_percent` to the result, and notes in the
// report what makes the two hard to compare. True, with a finding, if a figure grew by more than
// `threshold` percent or the case is now declined.
bool tw_compare_with_baseline(json_t *result, const json_t *saved, double threshold,
                              json_t *report);

// Notes how many of the report's results had nothing to compare with. Fails if that is all.
bool tw_baseline_was_used(json_t *report, tw_error *error);
