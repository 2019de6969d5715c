// The list of variants, fastest first within each op.
#include <twincheck/neon.h>

#include "floor/floor.h"
#include "movement/movement.h"
#include "pool2d/pool2d.h"

const tw_kernel *const tw_neon_kernels[] = {
    // pool2d
    &tw_pool2d_max_f32,
    &tw_pool2d_max_f32_ignore_nan,
    &tw_pool2d_max_f16_fp16,
    &tw_pool2d_max_f16,
    &tw_pool2d_max_qu8,
    &tw_pool2d_max_qs8,
    &tw_pool2d_max_qs16,
    &tw_pool2d_avg_f32,
    &tw_pool2d_avg_f16,
    &tw_pool2d_avg_qu8,
    &tw_pool2d_avg_qs8,
    &tw_pool2d_avg_qs16,
    &tw_pool2d_l2_f32,
    &tw_pool2d_l2_f16,
    &tw_pool2d_l2_qu8,
    &tw_pool2d_l2_qs8,
    &tw_pool2d_l2_qs16,
    &tw_pool2d_max_indices,

    // activation

    // floor
    &tw_floor_f32,

    // convert

    // copy, pad, fill, permute, reshape
    &tw_copy_any, &tw_pad_any, &tw_fill_any, &tw_permute_any, &tw_reshape_any,

    // add, mul

    // softmax

    // fully_connected, conv2d
};

const size_t tw_neon_kernel_count = TW_COUNT(tw_neon_kernels);
