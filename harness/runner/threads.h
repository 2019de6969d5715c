// A pool of threads, started on first use and kept.
#pragma once

#include "trap.h"

#include <stddef.h>
#include <stdint.h>

// Writable memory at which threads are made to overlap; none if the size is 0.
typedef struct tw_gate {
    uint8_t *start;
    size_t size;
} tw_gate;

// Runs body(context, i) on `count` threads, at most TW_MAX_THREADS, and waits for all. Each but the
// last is held at its first write behind the gate until the last has finished. So the calls overlap
// however short they are, on any number of cores. Returns the fault of the first that had one.
tw_trap tw_run_on_threads(size_t count, tw_gate gate, void (*body)(void *context, size_t thread),
                          void *context);

// For the handler of a bad access. If it was the gate's doing, waits until it may be tried again.
bool tw_wait_at_gate(const void *address);
