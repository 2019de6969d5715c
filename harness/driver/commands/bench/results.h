// What `bench` adds to a report, and reads back as a baseline. See docs/bench.md.
#pragma once

#include "base/record.h"

// Here and below, a figure that was not measured is NaN.
typedef struct tw_bench_change {
    double instructions, modelled_cycles, seconds;
} tw_bench_change;

typedef struct tw_bench_result {
    const char *line, *runner, *cpu, *compiler;
    const char *kernel;                     // null if none took the case
    const char *failed, *skipped, *excused; // the kind of failure, or the reason
    size_t elements;

    double instructions, configure_instructions, prepare_instructions;
    double modelled_cycles;
    const char *cycle_model;

    double seconds, seconds_spread;
    size_t samples;
    const char *timed_kernel, *timed_on;

    bool compared; // with a baseline
    tw_bench_change change_percent;
} tw_bench_result;

typedef struct tw_bench_results {
    TW_LIST(tw_bench_result) results;
} tw_bench_results;

extern const tw_schema tw_bench_result_schema, tw_bench_results_schema;
