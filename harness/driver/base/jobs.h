// Spreads work over threads.
#pragma once

#include <stddef.h>

// Calls work(context, job) for up to `count` jobs at once, and waits for them. Job 0 runs on this
// thread. A job whose thread cannot start is left out, so jobs must share the work as they go.
void tw_run_jobs(size_t count, void (*work)(void *context, size_t job), void *context);
