// The list of variants, fastest first within each op.
#include <twincheck/neon.h>

#include "floor/floor.h"
#include "movement/movement.h"

const tw_kernel *const tw_neon_kernels[] = {
    // pool2d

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
