// Counts instructions in the log that QEMU writes under `-d in_asm,exec,nochain`: each block of
// code is listed when it is translated, and named each time that it runs.
#pragma once

#include "protocol/request.h"

#define TW_TRACE_LOG_ITEMS "in_asm,exec,nochain"

typedef struct tw_trace tw_trace;

// What happened inside the marked calls.
typedef struct tw_counts {
    size_t calls; // those that returned
    uint64_t instructions[TW_TRACED_CALLS];
    bool other_threads; // ran during one, and were not counted
    bool damaged;       // a block ran that the log never listed
} tw_counts;

tw_trace *tw_trace_new(bool is_32_bit);
void tw_trace_free(tw_trace *trace);

// Forgets earlier calls, but not the code. `marker` is the runner's: see tw_probe.
void tw_trace_restart(tw_trace *trace, uint64_t marker);
// The line comes without its ending.
void tw_trace_add_line(tw_trace *trace, const char *line);

tw_counts tw_trace_counts(const tw_trace *trace);
// The encodings of the instructions that the last call executed, in order, to be freed. Of more
// than `limit` it gives that many at most, in stretches spread over the whole call. Only for
// AArch64.
uint32_t *tw_trace_sample(const tw_trace *trace, size_t limit, size_t *count);
