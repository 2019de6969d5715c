#include <twincheck/problem.h>

const tw_op tw_op_floor = {
    .name = "floor",
    .summary = "rounds toward minus infinity",
    .types = TW_FLOAT_TYPES,
    .in_place = true,
};
