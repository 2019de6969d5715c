// A pool of threads, started on first use and kept.
#pragma once

#include "trap.h"

#include <stddef.h>

// Runs body(context, i) on `count` threads at once, at most TW_MAX_THREADS, and waits for all.
// Returns the fault of the first that had one.
tw_trap tw_run_on_threads(size_t count, void (*body)(void *context, size_t thread), void *context);
