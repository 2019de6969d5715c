// Whether every kernel is accounted for: checked on enough cases, or not run for a stated reason.
#pragma once

#include "report.h"

// So many cases must check each selected kernel on some CPU, in a run of `cases` for each op.
size_t tw_cases_for_each_kernel(size_t cases);

// Call it once all CPUs and shards are in. Takes a kernel off `not_run` if it was selected
// somewhere. Unless the report is a shard or was cut short, adds an error for each kernel that went
// unchecked.
void tw_account_for_kernels(tw_report *report);
