// The cases to measure.
#pragma once

#include "cases/line.h"
#include "commands/selection.h"

// Adds those of workloads.txt.
bool tw_add_workloads(tw_case_list *list, tw_error *error);

// Those of them that gain from the newest NEON instructions, and a CPU that has those. Its longer
// vectors are off, since they would flatter a count.
bool tw_add_max_workloads(tw_case_list *list, tw_error *error);
#define TW_MAX_NEON_CPU "max,sve=off,sme=off"

// Keeps the cases that --op and --where select. Fails if that leaves none.
bool tw_filter_cases(tw_case_list *list, const tw_selectors *selectors, tw_error *error);
