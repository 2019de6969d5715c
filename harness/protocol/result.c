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

bool tw_result_shows(const tw_result *result, const char *kind) {
    for (size_t i = 0; i < result->violation_count; i++) {
        if (strcmp(result->violations[i].kind, kind) == 0) {
            return true;
        }
    }
    return false;
}

// Null if it would be one too many.
static tw_violation *add_violation(tw_result *result, const char *kind) {
    if (tw_result_shows(result, kind) || result->violation_count == TW_MOST_VIOLATIONS) {
        return NULL;
    }
    tw_violation *violation = &result->violations[result->violation_count++];
    copy_string(violation->kind, sizeof violation->kind, kind);
    violation->detail[0] = '\0';
    return violation;
}

void tw_result_fail(tw_result *result, const char *kind, const char *format, ...) {
    result->outcome = TW_FAILED;
    tw_violation *violation = add_violation(result, kind);
    if (violation != NULL) {
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(violation->detail, sizeof violation->detail, format, arguments);
        va_end(arguments);
    }
}

void tw_result_skip(tw_result *result, const char *reason) {
    result->outcome = result->outcome == TW_FAILED ? TW_FAILED : TW_SKIPPED;
    copy_string(result->reason, sizeof result->reason, reason != NULL ? reason : "no reason given");
}

void tw_put_result(tw_bytes *out, const tw_result *result) {
    const wire_outcome outcome = {result->kernel, result->outcome, result->runner_exits};
    const size_t frame = tw_begin_frame(out, TW_FRAME_RESULT);
    tw_put_record(out, TW_TAG_OUTCOME, 0, &outcome, sizeof outcome);
    if (result->outcome == TW_SKIPPED) {
        tw_put_string(out, TW_TAG_DETAIL, result->reason);
    }
    for (size_t i = 0; i < result->violation_count; i++) {
        const tw_violation *violation = &result->violations[i];
        tw_put_string(out, i == 0 ? TW_TAG_KIND : TW_TAG_FURTHER_KIND, violation->kind);
        tw_put_string(out, i == 0 ? TW_TAG_DETAIL : TW_TAG_FURTHER_DETAIL, violation->detail);
    }
    for (size_t run = 0; run < 2; run++) {
        for (size_t i = 0; i < TW_OUTPUT_LIMIT; i++) {
            const tw_span output = result->outputs[run][i];
            if (output.data != NULL) {
                tw_put_record(out, TW_TAG_DATA, 2 * i + run, output.data, output.length);
            }
        }
    }
    if (result->has_other_rules) {
        tw_put_record(out, TW_TAG_OTHER_RULES, 0, NULL, 0);
    }
    if (result->yields) {
        tw_put_record(out, TW_TAG_YIELDS, 0, NULL, 0);
    }
    if (result->stack > 0) {
        tw_put_record(out, TW_TAG_STACK, 0, &result->stack, sizeof result->stack);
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
    tw_start_result(result, outcome.kernel);
    result->outcome = outcome.outcome;
    result->runner_exits = outcome.runner_exits != 0;
    char *detail = result->reason; // unless a kind comes first
    while (tw_take_record(&records, &record)) {
        const char *string = tw_record_string(&record);
        if (record.tag == TW_TAG_DATA && record.index / 2 < TW_OUTPUT_LIMIT) {
            result->outputs[record.index % 2][record.index / 2] = record.payload;
        } else if ((record.tag == TW_TAG_KIND || record.tag == TW_TAG_FURTHER_KIND) &&
                   string != NULL && string[0] != '\0') {
            tw_violation *violation = add_violation(result, string);
            detail = violation != NULL ? violation->detail : result->reason;
        } else if ((record.tag == TW_TAG_DETAIL || record.tag == TW_TAG_FURTHER_DETAIL) &&
                   string != NULL) {
            copy_string(detail, TW_DETAIL_SIZE, string);
        } else if (record.tag == TW_TAG_OTHER_RULES) {
            result->has_other_rules = true;
        } else if (record.tag == TW_TAG_YIELDS) {
            result->yields = true;
        } else if (record.tag == TW_TAG_STACK) {
            tw_record_struct(&record, &result->stack, sizeof result->stack);
        } else if (record.tag == TW_TAG_PROBE) {
            tw_record_struct(&record, &result->probe, sizeof result->probe);
        } else if (record.tag == TW_TAG_TIMES) {
            result->times = record.payload;
        }
    }
    return records.length == 0 && (result->outcome == TW_FAILED) == (result->violation_count > 0);
}
