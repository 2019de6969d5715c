// The list of variants, fastest first within each op.
#include <twincheck/neon.h>

#include "floor/floor.h"

const tw_kernel *const tw_neon_kernels[] = {
    // pool2d

    // activation

    // floor
    &tw_floor_f32,

    // convert

    // copy, pad, fill, permute, reshape

    // add, mul

    // softmax

    // fully_connected, conv2d
};

const size_t tw_neon_kernel_count = TW_COUNT(tw_neon_kernels);
