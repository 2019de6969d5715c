#include "result.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

typedef struct wire_outcome {
    uint32_t kernel, outcome, runner_exits;
} wire_outcome;

static void copy_string(char *to, size_t size, const char *from) {
    const size_t length = strnlen(from, size - 1);
    memcpy(to, from, length);
    to[length] = '\0';
}

void tw_result_fail(tw_result *result, const char *kind, const char *format, ...) {
    result->outcome = TW_FAILED;
    copy_string(result->kind, sizeof result->kind, kind);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result->detail, sizeof result->detail, format, arguments);
    va_end(arguments);
}

void tw_result_skip(tw_result *result, const char *reason) {
    result->outcome = TW_SKIPPED;
    copy_string(result->detail, sizeof result->detail, reason != NULL ? reason : "no reason given");
}

void tw_put_result(tw_bytes *out, const tw_result *result) {
    const wire_outcome outcome = {result->kernel, result->outcome, result->runner_exits};
    const size_t frame = tw_begin_frame(out, TW_FRAME_RESULT);
    tw_put_record(out, TW_TAG_OUTCOME, 0, &outcome, sizeof outcome);
    if (result->outcome == TW_FAILED) {
        tw_put_string(out, TW_TAG_KIND, result->kind);
    }
    if (result->outcome != TW_PASSED) {
        tw_put_string(out, TW_TAG_DETAIL, result->detail);
    }
    for (size_t run = 0; run < 2; run++) {
        for (size_t i = 0; i < TW_MAX_OUTPUTS; i++) {
            const tw_span output = result->outputs[run][i];
            if (output.data != NULL) {
                tw_put_record(out, TW_TAG_DATA, 2 * i + run, output.data, output.length);
            }
        }
    }
    if (result->probe.marker != 0) {
        tw_put_record(out, TW_TAG_PROBE, 0, &result->probe, sizeof result->probe);
    }
    if (result->times.data != NULL) {
        tw_put_record(out, TW_TAG_TIMES, 0, result->times.data, result->times.length);
    }
    tw_end_frame(out, frame);
}

bool tw_read_result(tw_span records, tw_result *result) {
    tw_record record;
    wire_outcome outcome;
    if (!tw_take_record(&records, &record) || record.tag != TW_TAG_OUTCOME ||
        !tw_record_struct(&record, &outcome, sizeof outcome) || outcome.outcome > TW_FAILED) {
        return false;
    }
    *result = (tw_result){.kernel = outcome.kernel,
                          .outcome = outcome.outcome,
                          .runner_exits = outcome.runner_exits != 0};
    while (tw_take_record(&records, &record)) {
        if (record.tag == TW_TAG_DATA && record.index / 2 < TW_MAX_OUTPUTS) {
            result->outputs[record.index % 2][record.index / 2] = record.payload;
        } else if (record.tag == TW_TAG_KIND && tw_record_string(&record) != NULL) {
            copy_string(result->kind, sizeof result->kind, tw_record_string(&record));
        } else if (record.tag == TW_TAG_DETAIL && tw_record_string(&record) != NULL) {
            copy_string(result->detail, sizeof result->detail, tw_record_string(&record));
        } else if (record.tag == TW_TAG_PROBE) {
            tw_record_struct(&record, &result->probe, sizeof result->probe);
        } else if (record.tag == TW_TAG_TIMES) {
            result->times = record.payload;
        }
    }
    return records.length == 0 && (result->outcome != TW_FAILED || result->kind[0] != '\0');
}
