#include "agreement.h"

#include "cases/registry.h"
#include "protocol/description.h"

#include <string.h>

// Whether `records` lacks a part of `parts`; if so, `missing` is the first.
static bool find_missing(tw_span parts, tw_span records, tw_span *missing) {
    for (tw_record part; tw_take_record(&parts, &part);) {
        bool found = false;
        tw_span rest = records;
        for (tw_record other; !found && tw_take_record(&rest, &other);) {
            found = other.payload.length == part.payload.length &&
                    memcmp(other.payload.data, part.payload.data, part.payload.length) == 0;
        }
        if (!found) {
            *missing = part.payload;
            return true;
        }
    }
    return false;
}

static bool explain_difference(const tw_op *op, tw_span part, tw_error *error) {
    const char *kind = (const char *)part.data;
    const size_t kind_length = strnlen(kind, part.length);
    const size_t start = kind_length + (kind_length < part.length);
    return TW_FAIL(error,
                   "the runner and %s disagree on the op %s, in %.*s%.*s: build both from the "
                   "same definition",
                   tw_module_of(op), op->name, (int)kind_length, kind, (int)(part.length - start),
                   kind + start);
}

bool tw_check_agreement(const tw_op *op, tw_span theirs, tw_error *error) {
    tw_bytes description = {0};
    tw_put_description(&description, op);
    const tw_span ours = {description.data, description.length};
    tw_span part = {0};
    bool ok = true;
    if (ours.length == 0 && theirs.length > 0) {
        ok = TW_FAIL(error,
                     "the runner's op %s is its own, and not the built-in one: give its "
                     "definition with --module FILE",
                     op->name);
    } else if (ours.length > 0 && theirs.length == 0) {
        ok = TW_FAIL(error, "the runner has the built-in op %s, which %s replaces", op->name,
                     tw_module_of(op));
    } else if (find_missing(ours, theirs, &part) || find_missing(theirs, ours, &part)) {
        ok = explain_difference(op, part, error);
    }
    tw_bytes_free(&description);
    return ok;
}
