// fully_connected on scalable vectors. A *wide panel* holds as many channels as a vector has 32-bit
// lanes: a vector of starting values, then one for each word of a row. A word is one f32 or four
// s8. The steps that do not depend on the length are those of layer.h.
#pragma once

// The channels that are summed before they are finished: four vectors of the greatest length.
#define TW_WIDE_PASS 256

#ifndef __ASSEMBLER__
#include "layer.h"

// Assembly knows the order of these members.
typedef struct tw_wide_job {
    const char *rows; // one after another
    size_t row_bytes; // a multiple of 16
    size_t count;     // of rows; at least 1
    const char *panels;
    size_t panel_bytes;
    size_t channels; // from 1 to TW_WIDE_PASS
    float *sums;     // TW_WIDE_PASS for each row; really s32 for s8
    char *turned;    // for outer products: room for a vector for each word of a row
} tw_wide_job;

typedef void tw_wide_multiply(const tw_wide_job *job);

typedef struct tw_wide_method {
    size_t lanes;
    bool by_outer_products; // then a job has at most `lanes` rows
    tw_wide_multiply *multiply_f32, *multiply_s8;
} tw_wide_method;

typedef struct tw_wide_layer {
    tw_layer layer;
    tw_wide_multiply *multiply;
    size_t band_rows, row_bytes;
    size_t turned, sums, panel_of_sums; // where they begin in scratch, after the rows
} tw_wide_layer;

tw_status tw_wide_validate(const tw_problem *problem);
tw_status tw_wide_configure(tw_plan *plan, tw_wide_layer *wide, const tw_wide_method *method);
void tw_wide_run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window);

// The members that every variant's entry has.
#define TW_WIDE_KERNEL                                                                             \
    .op = &tw_op_fully_connected, .types = TW_TYPE(TW_F32) | TW_TYPE(TW_QS8),                      \
    .contract = {.ties = TW_TIES_EVEN}, .state_size = sizeof(tw_wide_layer),                       \
    .validate = tw_wide_validate, .prepare = tw_layer_pack, .run = tw_wide_run
#endif
