// QEMU's log of the code that it runs. It is accepted if it counts a call, in either width.
#include "fuzz.h"

#include "commands/bench/trace.h"

#include <stdlib.h>
#include <string.h>

enum { MARKER = 0x1000, SAMPLE = 5 };

static bool counts_a_call(const uint8_t *data, size_t size, bool is_32_bit) {
    tw_trace *trace = tw_trace_new(is_32_bit);
    tw_trace_restart(trace, MARKER);
    char *log = strndup((const char *)data, size);
    for (char *rest = log; rest != NULL;) {
        tw_trace_add_line(trace, strsep(&rest, "\n"));
    }
    free(log);
    const tw_counts counts = tw_trace_counts(trace);
    if (!is_32_bit && counts.calls == TW_TRACED_CALLS && !counts.damaged) {
        size_t count = 0;
        free(tw_trace_sample(trace, SAMPLE, &count));
        TW_REQUIRE(count <= SAMPLE, "a sample past its limit");
    }
    tw_trace_free(trace);
    return counts.calls > 0 && !counts.damaged;
}

bool tw_fuzz(const uint8_t *data, size_t size) {
    const bool wide = counts_a_call(data, size, false);
    return counts_a_call(data, size, true) || wide;
}
