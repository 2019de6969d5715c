// Compares results with those that an earlier `bench --json` saved. See docs/bench.md.
#pragma once

#include "report/report.h"
#include "results.h"

// A record to be freed; null on failure.
tw_bench_results *tw_load_baseline(const char *path, tw_error *error);

// If the baseline measured the result's case, fills in `change_percent`, and notes in the report
// what makes the two hard to compare. True, with a finding, if a figure grew by more than
// `threshold` percent or the case is now declined.
bool tw_compare_with_baseline(tw_bench_result *result, const tw_bench_results *saved,
                              double threshold, tw_report *report);

// Notes how many of the results had nothing to compare with. Fails if that is all.
bool tw_baseline_was_used(const tw_bench_results *now, tw_report *report, tw_error *error);
