// The product of two matrices that both change from run to run, so that neither can be packed
// ahead. Blocks of them are staged in scratch, and go through the tile loops of fully_connected.
#pragma once

#include "common/conversion.h"
#include "weighted/method.h"

// The terms that are staged at a time. So many products of bytes add up exactly in f32.
enum { TW_PRODUCT_CHUNK = 256 };

// A matrix where it lies. Steps are in bytes, and 0 where it is broadcast.
typedef struct tw_view {
    tw_type type;
    char *first;
    size_t rows, columns;
    size_t row_step, column_step;
    int32_t zero_point; // 0 for floats
} tw_view;

static inline tw_view tw_view_rows(tw_view view, size_t first, size_t count) {
    view.first += first * view.row_step;
    view.rows = count;
    return view;
}

static inline tw_view tw_view_columns(tw_view view, size_t first, size_t count) {
    view.first += first * view.column_step;
    view.columns = count;
    return view;
}

static inline tw_view tw_transposed(tw_view view) {
    return (tw_view){view.type,        view.first,    view.columns,   view.rows,
                     view.column_step, view.row_step, view.zero_point};
}

// The floats from one row of totals to the next: they are rounded up to whole panels.
static inline size_t tw_totals_step(size_t columns) {
    return (columns + TW_PANEL - 1) / TW_PANEL * TW_PANEL;
}

static inline tw_view tw_view_totals(float *totals, size_t rows, size_t columns) {
    return (tw_view){TW_F32,
                     (char *)totals,
                     rows,
                     columns,
                     tw_totals_step(columns) * sizeof(float),
                     sizeof(float),
                     0};
}

// Converts between views of one size, which is not empty.
void tw_convert_view(const tw_conversion *conversion, tw_view to, tw_view from);

// The scratch of a product whose left matrix is at most so large.
size_t tw_product_scratch(size_t rows, size_t depth);

// Adds left * right to the totals. Each matrix is in the method's working format, or is widened
// to it. Totals past the last column get anything.
void tw_add_product(const tw_method *method, tw_view left, tw_view right, float *totals,
                    char *scratch);
