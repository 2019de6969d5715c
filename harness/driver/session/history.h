// The cases that a session's runners have run, for a failure that needs an earlier one. It holds
// the latest few hundred, and the first few that each kernel had in its process.
#pragma once

#include "cases/case.h"

typedef struct tw_past_case {
    tw_case c;
    const tw_case *original; // only to compare with
    size_t process;
    bool is_early;
} tw_past_case;

// All zeros is empty.
typedef struct tw_history {
    tw_past_case **cases; // oldest first
    size_t count, latest; // the last `latest` have come since the last clearing out
    size_t process;       // counts the runner's starts
    size_t *runs;         // for each kernel, in this process
} tw_history;

void tw_history_start_process(tw_history *history);
void tw_history_add(tw_history *history, const tw_case *c);
// One of so many kernels has run the case that was added last.
void tw_history_count_run(tw_history *history, size_t kernel, size_t kernel_count);

// The cases before the latest run of `c` in the same process: their number, from *first on.
size_t tw_history_before(const tw_history *history, const tw_case *c, size_t *first);

void tw_history_free(tw_history *history);
