// Copies and fills rows of any length, without a scalar tail.
#pragma once

#include "box.h"
#include "common/specialize.h"

// One stored value, repeated.
typedef struct tw_pattern {
    uint8_t bytes[TW_QUAD];
} tw_pattern;

// Rows have `size` bytes. There is at least one row and one byte.
void tw_copy_rows(const uint8_t *in, uint8_t *out, size_t size, const tw_axis *rows);
void tw_fill_rows(const tw_pattern *pattern, uint8_t *out, size_t size, const tw_axis *rows);

// Removes the axis to pass as `rows`: the innermost, unless that holds too little to pay for a call
// and the next is longer.
static inline tw_axis tw_take_rows(tw_box *box) {
    enum { FEW = 6 };
    const bool next = box->rank > 1 && box->unit < TW_QUAD && box->axes[0].extent < FEW &&
                      box->axes[1].extent > box->axes[0].extent;
    return tw_box_take(box, next);
}
