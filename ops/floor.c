#include <twincheck/problem.h>

const tw_op tw_op_floor = {
    .name = "floor",
    .summary = "rounds toward minus infinity",
    .types = TW_F32_F16_BF16,
    .in_place = true,
};
